// Trains a student's logits towards a teacher's, in buffers as a network would hold them.
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main() {
    constexpr int tokens = 6;
    constexpr int classes = 1000;
    lb::Rng rng{1};
    const Eigen::ArrayXf teacher_buffer = lb::Normal{0.0F, 3.0F}.sample(rng, tokens * classes);
    std::vector<float> student_buffer(tokens * classes);
    std::vector<float> gradient(tokens * classes);
    const std::array is_real{1, 1, 1, 1, 0, 0};  // the last two tokens are padding

    using Logits = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const Eigen::Map<const Logits> teacher(teacher_buffer.data(), tokens, classes);
    Eigen::Map<Logits> student(student_buffer.data(), tokens, classes);
    for (int step = 0; step <= 100; ++step) {
        const float loss = lb::distillation_loss(
            teacher, student, {.temperature = 2, .token_mask = is_real, .gradient = gradient});
        student -= 200 * Logits::Map(gradient.data(), tokens, classes);
        if (step % 20 == 0) {
            std::cout << "step " << step << ": loss " << loss << '\n';
        }
    }
}
