// Calibrates a simulator that takes plain doubles and has no gradient: a falling ball with drag.
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

namespace {

/// The distance fallen after each of 12 quarter seconds.
Eigen::ArrayXd simulate(double gravity, double drag) {
    Eigen::ArrayXd distances(12);
    double speed = 0;
    double distance = 0;
    for (double& recorded : distances) {
        for (int step = 0; step < 25; ++step) {
            speed = (speed + 0.01 * gravity) / (1 + 0.01 * drag * speed);
            distance += 0.01 * speed;
        }
        recorded = distance;
    }
    return distances;
}

}  // namespace

int main() {
    lb::Rng rng{42};
    const Eigen::ArrayXd measured = lb::Normal{simulate(9.81, 0.05), 0.1}.sample(rng);

    // A body that is not generic cannot be differentiated, so the fit uses its values alone.
    const lb::Model model{lb::parameters(lb::positive("gravity"), lb::positive("drag")),
                          [&](double gravity, double drag) {
                              return lb::LogNormal{2.0, 1.0}.log_density(gravity) +
                                     lb::Exponential{1.0}.log_density(drag) +
                                     lb::log_likelihood(lb::Normal{simulate(gravity, drag), 0.1},
                                                        measured);
                          }};

    const auto posterior = lb::fit(model, rng);
    std::cout << posterior.summary() << "\nThe data came from gravity = 9.81 and drag = 0.05.\n";
}
