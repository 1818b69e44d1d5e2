// The effect of coaching on test scores in eight schools, pooled by a hierarchical model. The data
// are from D. B. Rubin (1981), "Estimation in parallel randomized experiments", Journal of
// Educational Statistics 6(4), 377-401. An argument names a CSV file for the draws.
#include <fstream>
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main(int count, char** arguments) {
    const Eigen::VectorXd y{{28, 8, -3, 7, -1, 1, 18, 12}};
    const Eigen::VectorXd sigma{{15, 10, 16, 11, 9, 11, 10, 18}};

    const lb::Model model{
        lb::parameters(lb::real("mu"), lb::positive("tau"), lb::real("eta", 8)),
        [&](const auto& mu, const auto& tau, const auto& eta) {
            return lb::Normal{0.0, 5.0}.log_density(mu) + lb::HalfCauchy{5.0}.log_density(tau) +
                   lb::log_likelihood(lb::Normal{0.0, 1.0}, eta) +
                   lb::log_likelihood(lb::Normal{mu + tau * eta.array(), sigma}, y);
        }};

    lb::Rng rng{42};
    const auto posterior = lb::fit(model, rng);
    std::cout << posterior.summary();

    if (count > 1) {
        std::ofstream file(arguments[1]);
        posterior.write_csv(file);
    }
}
