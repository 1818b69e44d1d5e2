// Distillation and pairwise KL.
#include "support/definitions.hpp"

namespace {

using Logits = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

std::vector<long double> log_softmax(const Logits& logits, Index row, long double temperature) {
    std::vector<long double> logs(logits.row(row).begin(), logits.row(row).end());
    const long double top = *std::max_element(logs.begin(), logs.end());
    long double sum = 0;
    for (long double& value : logs) {
        value = (value - top) / temperature;
        sum += std::exp(value);
    }
    std::transform(logs.begin(), logs.end(), logs.begin(),
                   [&](long double x) { return x - std::log(sum); });
    return logs;
}

/// Checks the loss, each token and the gradient against their definitions.
void check_distillation(const Logits& teacher, const Logits& student, double temperature) {
    std::vector<float> per_token(std::size_t(teacher.rows()));
    Logits gradient(teacher.rows(), teacher.cols());
    const float loss = lb::distillation_loss(
        teacher, student,
        {.temperature = temperature, .per_token = per_token, .gradient = gradient});
    const auto tokens = double(teacher.rows());
    long double mean = 0;
    for (Index i = 0; i < teacher.rows(); ++i) {
        const auto log_p = log_softmax(teacher, i, temperature);
        const auto log_q = log_softmax(student, i, temperature);
        long double kl = 0;
        long double size = 0;
        long double error = 0;
        for (std::size_t k = 0; k < log_p.size(); ++k) {
            const long double p = std::exp(log_p[k]);
            const long double q = std::exp(log_q[k]);
            kl += p > 0 ? p * (log_p[k] - log_q[k]) + (q - p) : q;
            size += std::abs(q - p);
            error += std::abs(gradient(i, Index(k)) * temperature * tokens - (q - p));
        }
        CAPTURE(i);
        CHECK(per_token[std::size_t(i)] == near(kl, 1e-5));
        CHECK(error <= 1e-5 * size);
        mean += kl / tokens;
    }
    CHECK(loss == near(mean, 1e-5));
}

}  // namespace

TEST_CASE("Distillation matches its definition", "[distillation][property]") {
    Inputs inputs(26);
    for (int trial = 0; trial < 24; ++trial) {
        const Index classes = inputs.integer(2, trial % 2 == 0 ? 30 : 4000);
        Logits teacher = inputs.matrix(2, classes, -8, 8).cast<float>();
        if (trial % 3 == 0) {  // the largest logit keeps changing, and some underflow
            teacher.row(0) += Eigen::RowVectorXf::LinSpaced(classes, -150, 0) * float(classes > 30);
        }
        const double distance = inputs.log_uniform(1e-4, 10);
        Logits student = teacher + inputs.matrix(2, classes, -distance, distance).cast<float>();
        student.array() += float(inputs.uniform(-50, 50));
        if (trial % 4 == 1) {
            teacher.leftCols(classes / 2).setConstant(-inf);
            student.leftCols(classes / 3)
                .setConstant(trial % 8 == 1 ? -inf : std::numeric_limits<float>::lowest());
        }
        CAPTURE(trial, classes, distance);
        check_distillation(teacher, student, trial % 5 < 2 ? 1 : inputs.log_uniform(0.7, 4));
    }
}

TEST_CASE("Distillation keeps a KL of 1e-6 over 128,000 classes", "[distillation][long]") {
    Inputs inputs(27);
    const Logits teacher = inputs.matrix(2, 128'000, -10, 10).cast<float>();
    check_distillation(teacher, teacher + inputs.matrix(2, 128'000, 6.9975, 7.0025).cast<float>(),
                       1);
}

TEST_CASE("Distillation takes masks and any buffer", "[distillation]") {
    const auto nan = float(not_a_number);
    const Logits teacher{{0.5, nan, -1}, {nan, nan, nan}, {1, 7, 1}};
    Logits student{{0, 3, 2}, {0, 0, 0}, {4, nan, 4}};
    const std::vector<bool> tokens{true, false, true};
    const std::array classes{1, 0, 1};
    const Eigen::MatrixXf by_column = student;
    Eigen::MatrixXf gradient = Eigen::MatrixXf::Ones(3, 3);
    Eigen::MatrixXf table = gradient;
    const Near expected = near(1.2870253997379729 / 2, 1e-6);
    CHECK(lb::distillation_loss(teacher, by_column,
                                {.token_mask = tokens,
                                 .class_mask = classes,
                                 .per_token = table.row(1),
                                 .gradient = gradient}) == expected);
    CHECK(table.row(1) == Eigen::RowVector3f(table(1, 0), 0, 0));
    CHECK(table(1, 0) / 2 == expected);
    CHECK(gradient(0, 0) == near((lb::sigmoid(-2.0) - lb::sigmoid(1.5)) / 2, 1e-6));
    CHECK((gradient.array() != 0).count() == 2);
    CHECK(lb::distillation_loss(
              teacher, student,
              {.token_mask = tokens, .class_mask = classes, .gradient = student}) == expected);
    CHECK(student == gradient);

    CHECK_ERROR(domain_error, lb::distillation_loss(teacher, student), "teacher[0, 1] is NaN");
    CHECK_ERROR(domain_error, lb::distillation_loss(teacher, student, {.class_mask = classes}),
                "teacher[1, 0] is NaN");
    CHECK_ERROR(domain_error, lb::distillation_loss(student, student, {.temperature = 0}),
                "temperature is 0");
    CHECK_ERROR(domain_error,
                lb::distillation_loss(student, student, {.token_mask = std::array{0, 0, 0}}),
                "0 throughout");
    CHECK_ERROR(invalid_argument,
                lb::distillation_loss(student, student, {.class_mask = std::array{1, 1}}),
                "class_mask has size 2");
    CHECK_ERROR(invalid_argument,
                lb::distillation_loss(student, student, {.gradient = table.row(1)}),
                "gradient has size 1x3", "3x3");
}

TEMPLATE_TEST_CASE("Pairwise KL matches its definition", "[pairwise][property]", float, double) {
    using M = Eigen::MatrixX<TestType>;
    Inputs inputs(28);
    for (int trial = 0; trial < 9; ++trial) {
        const Index classes = inputs.integer(2, 80);
        const double lowest = trial % 3 == 0 ? -0.1 : trial % 3 == 1 ? 0 : 0.9;
        M p = inputs.matrix(classes, 11, lowest, 1).cwiseMax(0).cast<TestType>();
        M q = inputs.matrix(classes, 7, lowest / 3, 1).cwiseMax(0).cast<TestType>();
        p(0, 3) = q(0, 3) = std::numeric_limits<TestType>::denorm_min();
        q.col(0) = 4 * p.col(0);
        q.col(1) = p.col(1);
        q(1, 1) += TestType(1e-3);
        const M all = lb::pairwise_kl_divergence(p, q);
        for (Index i = 0; i < p.cols(); ++i) {
            for (Index j = 0; j < q.cols(); ++j) {
                CAPTURE(trial, i, j);
                CHECK(all(i, j) ==
                      near(defined_kl(p.col(i), q.col(j)), tolerance<TestType>, 1e-18));
            }
        }
    }
}

TEST_CASE("Pairwise KL takes logits, pseudocounts and empty sets", "[pairwise]") {
    using M = Eigen::MatrixXd;
    const M a{{0.5, 0}, {-inf, -2000}, {-1, -inf}};
    const M b{{0}, {-inf}, {2}};
    const M all = lb::pairwise_kl_divergence(lb::logits(a), lb::logits(b));
    CHECK(all(0, 0) == near(1.2870253997379729));
    CHECK(all(1, 0) == inf);
    CHECK(lb::pairwise_kl_divergence(M{{0}, {2}}, M{{0}, {0}}, {.pseudocount = 1})(0) ==
          near(0.13081203594113696));
    CHECK(lb::pairwise_kl_divergence(M(2, 0), M{{1}, {1}}).cols() == 1);
    CHECK_ERROR(domain_error, lb::pairwise_kl_divergence(M{{1, 1}, {1, 1}}, M{{1, -1}, {1, 1}}),
                "q[0, 1] is -1");
    CHECK_ERROR(invalid_argument, lb::pairwise_kl_divergence(M{{1}, {1}}, M{{1}}), "size 2",
                "size 1");
}

TEST_CASE("Threads never change many divergences or draws", "[threads][long]") {
    Inputs inputs(46);
    const Eigen::MatrixXd p = inputs.matrix(120, 600, 0, 1);
    Eigen::MatrixXd q = inputs.matrix(120, 600, 0, 1);
    const Logits a = p.transpose().cast<float>();
    const Logits b = q.transpose().cast<float>();
    const auto results = [&](int threads) {
        lb::Rng rng(46);
        return std::tuple{
            lb::pairwise_kl_divergence(p, q, {.threads = threads}),
            Eigen::VectorXd(lb::kl_divergence(p.colwise(), q.colwise(), {.threads = threads})),
            lb::distillation_loss(a, b, {.threads = threads}),
            Eigen::VectorXd(lb::sample(lb::Gamma{2.0, 1.0}, rng, 50'000, {.threads = threads}))};
    };
    const auto serial = results(1);
    const bool same = serial == results(3);
    CHECK(same);
    CHECK(std::get<0>(serial)(599, 599) == near(defined_kl(p.col(599), q.col(599))));
    CHECK(std::get<1>(serial)[599] == near(defined_kl(p.col(599), q.col(599))));
    const Eigen::VectorXd& draws = std::get<3>(serial);
    CHECK(draws.mean() == near(2, 0, 0.025));
    CHECK(draws[0] != draws[16'384]);

    q(3, 590) = q(7, 300) = -1;
    CHECK_ERROR(domain_error, lb::kl_divergence(p.colwise(), q.colwise(), {.threads = 3}),
                "q[7, 300]");
    CHECK_ERROR(domain_error, lb::pairwise_kl_divergence(p, p, {.threads = 0}), "threads is 0");
}
