// Prints a hash of the bits of each threaded result. Usage: digest THREADS
#include <iostream>
#include <thread>
#include "support/regression.hpp"

namespace {

namespace lb = leibler;

void print_digest(const char* name, const Eigen::MatrixXd& values) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                 sizeof(double) * std::size_t(values.size()));
    std::cout << name << ' ' << std::hash<std::string_view>{}(bytes) << '\n';
}

}  // namespace

int main(int /*count*/, char** arguments) {
    const int threads = std::stoi(arguments[1]);
    lb::Rng rng(1);
    const Regression data(5000, 60);
    const auto model = data.model();
    const auto posterior = lb::fit(model, rng, {.threads = threads, .batch_size = 1000});
    print_digest("fit over rows", posterior.draws());

    const lb::FittedNormal<>& q = posterior.approximation();
    const Eigen::MatrixXd draws = lb::sample(q, rng, 2000, {.threads = threads});
    print_digest("draws", draws);
    const Eigen::MatrixXd weights = draws.cwiseAbs();
    print_digest("pairwise", lb::pairwise_kl_divergence(weights, weights, {.threads = threads}));
    print_digest("batched", lb::js_divergence(weights.colwise(), weights.reverse().colwise(),
                                              {.threads = threads}));

    const lb::Model skewed{lb::parameters(lb::real("u", 60)),
                           [](const auto& u) { return 9 * u.sum() - u.array().exp().sum(); }};
    const lb::MonteCarloOptions options{.threads = threads, .sampling = lb::Sampling::quasi_random};
    print_digest("estimates",
                 Eigen::Vector3d(lb::elbo(q, skewed, rng, options).value,
                                 lb::log_evidence(q, skewed, rng, options).value,
                                 lb::distillation_loss(draws, weights, {.threads = threads})));
    print_digest("gradient", lb::elbo_gradient(lb::Independent{lb::Normal{q.mean(), 1.0}}, skewed,
                                               rng, {.draws = 2000, .threads = threads})
                                 .gradient);

    // Fits side by side, which share a model and a distribution.
    std::array<Eigen::MatrixXd, 2> results;
    const auto fit_alone = [&](std::size_t seed) {
        lb::Rng own(seed);
        results[seed] = lb::fit(skewed, own, {.threads = threads}).draws() + q.sample(own, 1000);
    };
    std::thread other(fit_alone, 1);
    fit_alone(0);
    other.join();
    print_digest("side by side", results[0] + results[1]);
}
