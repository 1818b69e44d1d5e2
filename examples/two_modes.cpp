// Ranges to beacons that lie almost in a line leave two places where a robot may be.
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main() {
    const Eigen::ArrayXd east{{0, 5, 10}};
    const Eigen::ArrayXd north{{0, 0.1, 0}};
    const Eigen::ArrayXd ranges{{5.0, 4.4, 8.1}};
    const lb::Model model{
        lb::parameters(lb::real("x"), lb::real("y")), [&](const auto& x, const auto& y) {
            return lb::log_likelihood(
                lb::Normal{((x - east).square() + (y - north).square()).sqrt(), 0.2}, ranges);
        }};

    lb::Rng rng{1};
    const auto posterior = lb::fit_mixture(model, rng);
    std::cout << posterior.summary();
    const lb::GaussianMixture& places = posterior.approximation();
    for (std::size_t k = 0; k < places.components().size(); ++k) {
        std::cout << "weight " << places.weights()[Eigen::Index(k)] << " at "
                  << places.components()[k].mean().transpose() << '\n';
    }
}
