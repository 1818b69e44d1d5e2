// A regression whose likelihood is given over rows. That alone brings cache blocking, minibatches
// and threads. Usage: big_data [ROWS]
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main(int count, char** arguments) {
    const Eigen::Index size = count > 1 ? std::stol(arguments[1]) : 2000;
    lb::Rng rng{1};
    const Eigen::MatrixXd x =
        lb::sample(lb::Normal{0.0, 1.0}, rng, 2 * size, {.threads = 2}).reshaped(size, 2);
    const Eigen::VectorXd y = lb::Normal{x * Eigen::Vector2d(1, -2), 3.0}.sample(rng);

    const auto log_prior = [](const auto& beta, const auto& sigma) {
        return lb::log_likelihood(lb::Normal{0.0, 10.0}, beta) +
               lb::HalfCauchy{5.0}.log_density(sigma);
    };
    const auto log_likelihood = [&](const lb::Rows& rows, const auto& beta, const auto& sigma) {
        return lb::log_likelihood(lb::Normal{rows.of(x) * beta, sigma}, rows.of(y));
    };
    const lb::Model model{lb::parameters(lb::real("beta", 2), lb::positive("sigma")),
                          lb::OverRows{size, log_prior, log_likelihood}};
    std::cout << lb::fit(model, rng, {.threads = 2}).summary();
}
