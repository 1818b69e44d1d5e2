// Each case must fail to compile, with the words after its name in the first error.
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main() {
    [[maybe_unused]] lb::Rng rng(1);
    [[maybe_unused]] const Eigen::Vector2d v(1, 2);
#if defined(NO_METHOD)  // call estimate_kl
    lb::kl_divergence(lb::Independent{lb::Gamma{v, v}},
                      lb::MultivariateNormal{v, Eigen::Matrix2d::Identity()});
#elif defined(DISCRETE_AND_CONTINUOUS)  // not one of each
    lb::kl_divergence(lb::Bernoulli{0.5}, lb::Normal{0, 1});
#elif defined(ARRAY_PROPOSAL)           // wrap array parameters in Independent
    lb::elbo(
        lb::Normal{v, 1}, [](const auto&) { return 0.0; }, rng);
#elif defined(FIXED_SIZES)              // size differs
    lb::MultivariateNormal{v, Eigen::Matrix3d::Identity()};
#elif defined(BODY_ARGUMENTS)           // for each declared parameter
    lb::Model{lb::parameters(lb::real("a"), lb::real("b")), [](const auto& a) { return a; }};
#elif defined(FIT_WITHOUT_MODEL)        // fit needs a Model
    lb::fit([](double z) { return -z * z; }, rng);
#endif
}
