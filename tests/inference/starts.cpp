// Fits from a start, and of models that have no gradient.
#include "support/models.hpp"

TEST_CASE("A conjugate start becomes the posterior, in its own type", "[inference]") {
    lb::Rng rng(1);
    for (const int tosses : {10, 100'000}) {
        const lb::Model coin{lb::parameters(lb::unit("p")), [=](const auto& p) {
                                 return lb::Binomial{tosses, p}.log_density(tosses / 10 * 7);
                             }};
        const lb::Posterior<lb::Beta<>> posterior = lb::fit(coin, lb::Beta{1.0, 1.0}, rng);
        CHECK(posterior.reliable());
        CHECK(posterior.approximation().a() == near(0.7 * tosses + 1, 1e-3));
        CHECK(posterior.approximation().b() == near(0.3 * tosses + 1, 1e-3));
        CHECK(posterior.elbo().value == near(-std::log(tosses + 1), 1e-5));
    }
}

TEST_CASE("A Gaussian start, or an earlier fit, goes on in its own type", "[inference]") {
    const auto centred_on = [](double centre) {
        return vector_model(
            2, [=](const auto& u) { return -(u.array() - centre).square().sum() / 8; });
    };
    lb::Rng rng(2);
    const auto earlier = lb::fit(centred_on(1), rng);
    const auto later = lb::fit(centred_on(5), earlier, rng);
    CHECK((later.approximation().mean().array() - 5).abs().maxCoeff() < 1e-6);
    CHECK(lb::kl_divergence(later.approximation(), earlier.approximation()) == near(4, 1e-6));

    const lb::Independent start{lb::Normal{Eigen::Vector2f(0, 0), Eigen::Vector2f(1, 1)}};
    const auto diagonal = lb::fit(centred_on(5), start, rng).approximation();
    STATIC_REQUIRE(std::same_as<decltype(diagonal), decltype(start)>);
    CHECK(diagonal.variance()[1] == near(4, 0.01));
    CHECK_ERROR(invalid_argument,
                lb::fit(centred_on(5), start, rng, {.family = lb::Gaussian::full_rank}), "family");

    const VectorModel bell = vector_model(1, [](const auto& u) { return -u[0] * u[0] / 2; });
    const auto flat = lb::fit(bell, lb::Uniform{4.0, 5.0}, rng);
    CHECK(flat.converged());
    CHECK(flat.approximation().low() == near(-std::sqrt(3), 0.1));
    CHECK(flat.approximation().high() == near(std::sqrt(3), 0.1));
}

TEST_CASE("A black box is fitted whatever its units", "[inference]") {
    for (const auto& target : {lb::Normal{0.0, 1.0}, lb::Normal{1e4, 100.0}, lb::Normal{0.0, 1e-4},
                               lb::Normal{-300.0, 0.01}}) {
        for (const double constant : {0.0, 1e6}) {
            CAPTURE(target.loc(), target.scale(), constant);
            lb::Rng rng(3);
            const auto posterior =
                lb::fit([&](double z) { return target.log_density(z) + constant; },
                        lb::Normal{0.0, 1.0}, rng);
            CHECK(posterior.reliable());
            CHECK(lb::kl_divergence(posterior.approximation(), target) < 1e-5);
            CHECK(posterior.elbo().value == near(constant, 0, 1e-3));
        }
    }
}

TEST_CASE("A Model of plain doubles is a black box with constraints", "[inference]") {
    const lb::Model model{lb::parameters(lb::real("x", 2), lb::positive("z")),
                          [](const Eigen::VectorXd& x, double z) {
                              return 2 * std::log(z) - 2 * z - std::pow(x[0] - 50, 2) / 2 -
                                     std::pow((x[1] - x[0]) / 0.01, 2) / 2;
                          }};
    STATIC_REQUIRE(!decltype(model)::has_gradient());
    const auto of_vector = [](const Eigen::VectorXd& x) { return x.sum(); };
    STATIC_REQUIRE(!lb::Model<decltype(of_vector), decltype(lb::real("x", 2))>::has_gradient());
    lb::Rng rng(4);
    const auto posterior = lb::fit(model, rng);
    INFO(posterior.summary());
    CHECK(posterior.reliable());
    CHECK(posterior.summary() == Mentions{{"VarGrad"}});
    CHECK(posterior.mean("x")[1] == near(50, 0, 0.1));
    CHECK(double(posterior.sd("x[1]")) == near(1, 0.1));
    CHECK(double(posterior.mean("z")) == near(1.5, 0.05));
}

TEST_CASE("Discrete latents are fitted beside continuous ones", "[inference]") {
    const Eigen::Array3d weights(0.6, 0.3, 0.1);
    const Eigen::ArrayXd chances{{0.1, 0.5, 0.95}};
    const auto log_joint = [&](const auto& z) {
        const auto& [kind, bits, rate] = z;
        return std::log(weights[kind]) + lb::log_likelihood(lb::Bernoulli{chances}, bits) +
               4 * std::log(rate) - 2 * rate;
    };
    const lb::Product start{lb::Categorical<>(Eigen::Array3d(1, 1, 1)),
                            lb::Independent{lb::Bernoulli{Eigen::ArrayXd::Constant(3, 0.5)}},
                            lb::Gamma{1.0, 1.0}};
    lb::Rng rng(5);
    const auto posterior = lb::fit(log_joint, start, rng);
    CHECK(posterior.reliable());
    const lb::Product exact{lb::Categorical<>(weights), lb::Independent{lb::Bernoulli{chances}},
                            lb::Gamma{5.0, 2.0}};
    CHECK(lb::kl_divergence(posterior.approximation(), exact) < 1e-3);
    CHECK(double(posterior.mean("z[3]")) == near(0.95, 0, 0.02));
}
