// leibler's side of compare.py. Usage: ours TASK MODEL FOLDER [SEED], where the task is one of
//   gradient  prints the nanoseconds for one gradient
//   fit       fits with default settings, and prints the draws as CSV
//   error     prints the largest error of that fit against the folder's reference
#include <chrono>
#include <iostream>
#include "../../tests/support/posteriors.hpp"

namespace lb = leibler;

namespace {

template <class Model>
double gradient_nanoseconds(const Model& model) {
    const Eigen::MatrixXd points = Eigen::MatrixXd::Random(model.dimension(), 512) / 4;
    double best = 1e300;
    for (int round = 0; round < 100; ++round) {
        const auto start = std::chrono::steady_clock::now();
        const Eigen::MatrixXd gradients = model.gradient(points);
        const std::chrono::duration<double, std::nano> elapsed =
            std::chrono::steady_clock::now() - start;
        best = std::min(best, elapsed.count() / double(gradients.cols()));
    }
    return best;
}

}  // namespace

int main(int count, char** given) {
    const std::vector<std::string> arguments(given + 1, given + count);
    if (arguments.size() < 3) {
        std::cerr << "Usage: ours gradient|fit|error MODEL FOLDER [SEED]\n";
        return 2;
    }
    const auto run = [&](const std::string& name, const char* /*folder*/, const auto& make) {
        if (name != arguments[1]) {
            return;
        }
        const auto model = make(posteriors::Table(arguments[2] + "/data.csv"));
        if (arguments[0] == "gradient") {
            std::cout << gradient_nanoseconds(model) << '\n';
            return;
        }
        lb::Rng rng(std::stoi(arguments.at(3)));
        const auto posterior = lb::fit(model, rng);
        if (arguments[0] == "fit") {
            posterior.write_csv(std::cout);
        } else {
            std::cout << largest_error(posterior,
                                       posteriors::Table(arguments[2] + "/reference.csv"))
                      << '\n';
        }
    };
    posteriors::for_each_model(run);
    run("logistic", "", posteriors::logistic);
}
