// On a conjugate model the ELBO is the log evidence less a KL divergence that has a closed form.
#include "support/models.hpp"

namespace {

/// `make(parameters)` builds the proposal. Every estimator must match the slope of -KL.
template <class Make, class Exact, class Model>
void check_unbiased(const Make& make, const Eigen::VectorXd& at, const Exact& posterior,
                    const Model& model, std::initializer_list<lb::Estimator> estimators) {
    const Eigen::VectorXd expected = differences(
        [&](const Eigen::VectorXd& x) { return -lb::kl_divergence(make(x), posterior); }, at);
    lb::Rng rng(3);
    for (const lb::Estimator estimator : estimators) {
        const lb::ElboGradient result =
            lb::elbo_gradient(make(at), model, rng, {.draws = 10'000, .estimator = estimator});
        REQUIRE(result.gradient.size() == at.size());
        for (Index k = 0; k < at.size(); ++k) {
            CAPTURE(int(estimator), k);
            CHECK(result.gradient[k] ==
                  near(expected[k], 0, 4 * result.gradient_standard_error[k] + 1e-7));
            CHECK(result.gradient_standard_error[k] < 0.05 * expected.norm());
        }
    }
}

constexpr auto every_estimator = {lb::Estimator::reparameterised,
                                  lb::Estimator::sticking_the_landing, lb::Estimator::vargrad};

const auto seven_heads = lb::Model{lb::parameters(lb::unit("p")), [](const auto& p) {
                                       return lb::Binomial{10, p}.log_density(7);
                                   }};

}  // namespace

TEST_CASE("Gradients of the ELBO are unbiased for Gaussians", "[bounds][long]") {
    const VectorModel one =
        vector_model(1, [](const auto& z) { return -z[0] * z[0] / 2 - pow(3 - z[0], 2) / 2; });
    const lb::Normal exact{1.5, std::sqrt(0.5)};
    const auto normal = [](const auto& x) { return lb::Normal{x[0], x[1]}; };
    check_unbiased(normal, Eigen::Vector2d(1, 2), exact, one, every_estimator);
    check_unbiased(
        [](const auto& x) {
            return lb::Normal{x[0], lb::log_scale(x[1])};
        },
        Eigen::Vector2d(1, -1), exact, one, every_estimator);
    check_unbiased(
        [](const auto& x) {
            return lb::Uniform{x[0], x[1]};
        },
        Eigen::Vector2d(0, 1), exact, one, {lb::Estimator::automatic});

    lb::Rng rng(1);
    const lb::ElboGradient at_posterior = lb::elbo_gradient(exact, one, rng, {.draws = 32});
    CHECK(at_posterior.gradient.norm() == near(0, 0, 1e-13));
    CHECK(at_posterior.value == near(std::log(pi) / 2 - 2.25));

    const VectorModel two = vector_model(2, [](const auto& z) { return -z.squaredNorm() / 2; });
    const auto full = [](const auto& x) {
        return lb::MultivariateNormal<>(x.head(2),
                                        lb::cholesky(Eigen::Matrix2d{{x[2], 0}, {x[3], x[4]}}));
    };
    check_unbiased(full, Eigen::VectorXd{{1, -1, 2, 0.5, 0.75}},
                   full(Eigen::VectorXd{{0, 0, 1, 0, 1}}), two, every_estimator);
}

TEST_CASE("Implicit reparameterisation is unbiased", "[bounds][long]") {
    const auto beta = [](const auto& x) { return lb::Beta{x[0], x[1]}; };
    check_unbiased(beta, Eigen::Vector2d(3, 5), lb::Beta{8, 4}, seven_heads, every_estimator);

    const lb::Model rate{lb::parameters(lb::positive("rate")),
                         [](const auto& r) { return 4 * log(r) - 2 * r; }};
    check_unbiased(
        [](const auto& x) {
            return lb::Gamma{x[0], x[1]};
        },
        Eigen::Vector2d(0.7, 1.5), lb::Gamma{5, 2}, rate, every_estimator);

    const Eigen::Vector3d counts(4, 1, 2);
    const lb::Model shares{lb::parameters(lb::simplex("p", 3)),
                           [&](const auto& p) { return (counts.array() * p.array().log()).sum(); }};
    check_unbiased([](const auto& x) { return lb::Dirichlet<>(x); }, Eigen::Vector3d(2, 5, 3),
                   lb::Dirichlet<>(counts.array() + 1), shares, every_estimator);
}

TEST_CASE("VarGrad takes black boxes and discrete latents, with any number of draws", "[bounds]") {
    const auto box = [](std::int64_t z) { return z == 1 ? 100 + std::log(4.0) : 100.0; };
    const auto coin = [](const auto& x) { return lb::Bernoulli{x[0]}; };
    check_unbiased(coin, Eigen::VectorXd{{0.3}}, lb::Bernoulli{0.8}, box,
                   {lb::Estimator::automatic});

    lb::Rng rng(2);
    for (const int draws : {1, 2}) {
        Eigen::ArrayXd each(2000);
        for (double& gradient : each) {
            gradient =
                lb::elbo_gradient(lb::Bernoulli{0.3}, box, rng, {.draws = draws}).gradient[0];
        }
        const double error = std::sqrt((each - each.mean()).square().mean() / 2000);
        CHECK(each.mean() == near(std::log(4 * 0.7 / 0.3), 0, 4 * error));
    }
    CHECK_ERROR(invalid_argument,
                lb::elbo_gradient(lb::Bernoulli{0.3}, box, rng,
                                  {.estimator = lb::Estimator::reparameterised}),
                "no gradient", "vargrad");
    CHECK_ERROR(invalid_argument,
                lb::elbo_gradient(lb::Uniform{0.2, 0.8}, seven_heads, rng,
                                  {.estimator = lb::Estimator::vargrad}),
                "support moves");
    const lb::Mixture boxes{std::vector{1, 1}, {lb::Uniform{0.1, 0.5}, lb::Uniform{0.4, 0.9}}};
    CHECK_ERROR(invalid_argument, lb::elbo_gradient(boxes, seven_heads, rng),
                "no estimator is unbiased");
    CHECK_ERROR(domain_error, lb::elbo_gradient(lb::Gamma{1.0, 1.0}, seven_heads, rng),
                "-inf at p = ");
}
