// A logistic regression on simulated sensor readings, in their raw units: nothing is centred or
// scaled, and nothing is tuned.
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main() {
    constexpr int machines = 2000;
    lb::Rng rng{42};
    Eigen::MatrixXd readings(machines, 3);
    readings << lb::Normal{350.0, 8.0}.sample(rng, machines),  // temperature, in kelvins
        lb::Gamma{4.0, 2e4}.sample(rng, machines),             // vibration, in metres
        lb::Uniform{0.0, 5e4}.sample(rng, machines);           // age, in hours
    const Eigen::Vector3d truth(0.1, 6000, 2e-5);
    const auto failed = lb::Bernoulli{lb::logits((readings * truth).array() - 38)}.sample(rng);

    const lb::Model model{
        lb::parameters(lb::real("intercept"), lb::real("beta", 3)),
        [&](const auto& intercept, const auto& beta) {
            const lb::Bernoulli outcomes{lb::logits(intercept + (readings * beta).array())};
            return lb::Normal{0.0, 100.0}.log_density(intercept) +
                   lb::log_likelihood(outcomes, failed);
        }};

    const auto posterior = lb::fit(model, rng, {.callback = lb::ProgressBar(std::cerr)});
    std::cout << posterior.summary()
              << "\nThe data came from an intercept of -38 and beta = " << truth.transpose()
              << '\n';
}
