// Is a line or a parabola the better account of some points?
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main() {
    const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(9, -2, 2);
    const Eigen::ArrayXd y{{0.9, 0.1, -0.2, -0.6, 0.2, 0.4, 1.7, 2.4, 4.3}};
    lb::Rng rng{1};
    for (const int terms : {2, 3, 4}) {
        Eigen::MatrixXd powers(x.size(), terms);
        for (int k = 0; k < terms; ++k) {
            powers.col(k) = x.pow(k);
        }
        const lb::Model model{lb::parameters(lb::real("beta", terms)), [&](const auto& beta) {
                                  return lb::log_likelihood(lb::Cauchy{0.0, 0.3}, beta) +
                                         lb::log_likelihood(lb::Normal{powers * beta, 0.3}, y);
                              }};
        const auto q = lb::fit(model, rng).approximation();
        const lb::MonteCarloOptions options{.draws = 2048, .sampling = lb::Sampling::quasi_random};
        std::cout << "Degree " << terms - 1 << "\n  ELBO         "
                  << lb::elbo(q, model, rng, options) << "\n  4 particles  "
                  << lb::importance_weighted_elbo(q, model, 4, rng, options) << "\n  evidence     "
                  << lb::log_evidence(q, model, rng, options) << "\n  upper bound  "
                  << lb::chi_square_upper_bound(q, model, rng, options) << '\n';
    }
}
