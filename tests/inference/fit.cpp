// The default fit, on posteriors that are known exactly.
#include <Eigen/LU>
#include "support/models.hpp"

namespace {

/// Means within 0.1 deviations, and deviations within 10%.
template <class Posterior>
void check_right(const Posterior& posterior, const Eigen::VectorXd& mean,
                 const Eigen::VectorXd& sd) {
    INFO(posterior.summary());
    CHECK(posterior.converged());
    CHECK(((posterior.mean() - mean).array() / sd.array()).abs().maxCoeff() < 0.1);
    CHECK((posterior.sd().array() / sd.array()).log().abs().maxCoeff() < 0.1);
}

/// The Gaussian whose whitened coordinates are `root (u - mean)`.
VectorModel gaussian(const Eigen::VectorXd& mean, const Eigen::MatrixXd& root,
                     double constant = 0) {
    return vector_model(mean.size(), [=](const auto& u) {
        return constant - (root * (u - mean)).squaredNorm() / 2;
    });
}

}  // namespace

TEST_CASE("Convergence depends neither on units nor on a constant", "[inference]") {
    for (const auto& [loc, scale] :
         {std::pair{0.0, 1.0}, {1e4, 100.0}, {0.0, 1e-4}, {-3e12, 1e9}, {5.0, 1e-9}}) {
        for (const double constant : {0.0, 1e6}) {
            CAPTURE(loc, scale, constant);
            lb::Rng rng(1);
            const double peak = constant - std::log(scale * std::sqrt(2 * pi));
            const auto posterior =
                lb::fit(gaussian(Eigen::VectorXd{{loc}}, Eigen::MatrixXd{{1 / scale}}, peak), rng);
            CHECK(posterior.converged());
            CHECK(posterior.reliable());
            CHECK(posterior.approximation().mean()[0] == near(loc, 0, 1e-3 * scale));
            CHECK(posterior.approximation().variance()[0] == near(scale * scale, 1e-3));
            CHECK(posterior.elbo().value == near(constant, 0, 1e-5));
        }
    }
}

TEST_CASE("A fit adds the Jacobian, and reports the constrained scale", "[inference]") {
    const lb::Model model{lb::parameters(lb::positive("z")), [](const auto& z) {
                              return lb::Gamma{3, 2}.log_density(z);
                          }};
    lb::Rng rng(1);
    const auto posterior = lb::fit(model, rng);
    CHECK(posterior.approximation().mean()[0] == near(0.23879844144149772, 0, 0.01));
    CHECK(posterior.approximation().variance()[0] == near(1.0 / 3, 0.03));
    CHECK(posterior.elbo().value ==
          near(-0.027677925684998339, 0, 4 * posterior.elbo().standard_error));
    CHECK(double(posterior.mean("z")) == near(1.5, 0.02));
    CHECK(double(posterior.sd("z")) == near(std::sqrt(0.75), 0.03));
    CHECK(double(posterior.quantile("z", 0.9)) == near(2.6611601689171049, 0.03));
    CHECK(posterior.reliable());
}

TEST_CASE("Gaussian posteriors of any conditioning are found", "[inference]") {
    Inputs inputs(2);
    for (int trial = 0; trial < 12; ++trial) {
        const Index size = inputs.integer(2, 12);
        // Neighbours are correlated up to 1 - 1e-10, in units from 1e-5 to 1e5.
        Eigen::MatrixXd factor = inputs.matrix(size, size).triangularView<Eigen::Lower>();
        Eigen::VectorXd mean(size);
        for (Index i = 0; i < size; ++i) {
            const double unit = inputs.log_uniform(1e-5, 1e5);
            factor(i, i) = i % 4 == 1 ? inputs.log_uniform(1e-5, 1) : 1;
            factor.row(i) *= unit;
            mean[i] = inputs.uniform(-100, 100) * unit;
        }
        const Eigen::MatrixXd root =
            factor.triangularView<Eigen::Lower>().solve(Eigen::MatrixXd::Identity(size, size));
        CAPTURE(trial, size);
        lb::Rng rng(trial);
        const auto posterior = lb::fit(gaussian(mean, root), rng);
        check_right(posterior, mean, factor.rowwise().norm());
        CHECK(posterior.reliable());
        CHECK(lb::kl_divergence(posterior.approximation(),
                                lb::MultivariateNormal<>(mean, lb::cholesky(factor))) < 0.01);
    }
}

TEST_CASE("A regression on raw powers of a year matches its exact posterior", "[inference][long]") {
    constexpr Index rows = 60;
    const Eigen::ArrayXd year = Eigen::ArrayXd::LinSpaced(rows, 1960, 2019);
    Eigen::MatrixXd x(rows, 3);
    x << Eigen::ArrayXd::Ones(rows), year, year.square();
    const Eigen::VectorXd y =
        (3e5 + 40 * (year - 1980).square()).matrix() + Inputs(3).vector(rows, -5e3, 5e3);
    const lb::Model model{lb::parameters(lb::real("beta", 3), lb::positive("sigma")),
                          [&](const auto& beta, const auto& sigma) {
                              return lb::log_likelihood(lb::Normal{x * beta, sigma}, y);
                          }};
    // With flat priors, beta is Student t and the variance inverse gamma, with 56 degrees of
    // freedom.
    const Eigen::MatrixX<long double> wide = x.cast<long double>();
    const Eigen::MatrixX<long double> inverse = (wide.transpose() * wide).inverse();
    const Eigen::VectorXd beta =
        (inverse * (wide.transpose() * y.cast<long double>())).cast<double>();
    const double squares = (y - x * beta).squaredNorm();
    const double sigma = std::sqrt(squares / 2) * std::exp(std::lgamma(27.5) - std::lgamma(28));
    Eigen::Vector4d mean;
    Eigen::Vector4d sd;
    mean << beta, sigma;
    sd << (inverse.diagonal().cast<double>() * squares / 54).cwiseSqrt(),
        std::sqrt(squares / 54 - sigma * sigma);
    for (int seed = 0; seed < 3; ++seed) {
        lb::Rng rng(seed);
        check_right(lb::fit(model, rng), mean, sd);
    }
    lb::Rng rng(3);
    const lb::MultivariateNormal<> naive(Eigen::Vector4d::Zero(), Eigen::Matrix4d::Identity());
    check_right(lb::fit(model, naive, rng), mean, sd);
    const lb::Independent diagonal{lb::Normal{Eigen::Vector4d::Zero(), Eigen::Vector4d::Ones()}};
    const auto narrow = lb::fit(model, diagonal, rng);
    CHECK(narrow.converged());
    CHECK_FALSE(narrow.reliable());
    CHECK(narrow.approximation().mean()[2] == near(mean[2], 0, 0.1 * sd[2]));
}

TEST_CASE("Low-rank and mean-field fits reach their optimum", "[inference]") {
    // A diagonal, and one wide direction that all coordinates share.
    const auto shared = [](Index size) {
        return vector_model(size, [size](const auto& u) {
            return (pow(u.sum() - 3.0 * double(size), 2) / double(size + 1) -
                    (u.array() - 3).square().sum()) /
                   2;
        });
    };
    lb::Rng rng(4);
    const auto large = lb::fit(shared(310), rng);
    CHECK(large.approximation().family() == lb::Gaussian::low_rank);
    check_right(large, Eigen::VectorXd::Constant(310, 3),
                Eigen::VectorXd::Constant(310, std::sqrt(2)));

    const auto diagonal = lb::fit(shared(4), rng, {.family = lb::Gaussian::mean_field});
    CHECK(diagonal.approximation().family() == lb::Gaussian::mean_field);
    CHECK(diagonal.converged());
    for (Index i = 0; i < 4; ++i) {
        CHECK(diagonal.approximation().mean()[i] == near(3, 0, 0.01));
        CHECK(diagonal.approximation().variance()[i] == near(1.25, 0.01));
    }
}

TEST_CASE("A centred funnel is not called reliable", "[inference][long]") {
    const VectorModel funnel = vector_model(10, [](const auto& u) {
        return -u[0] * u[0] / 18 - 4.5 * u[0] - u.tail(9).squaredNorm() * exp(-u[0]) / 2;
    });
    const Eigen::ArrayXd y{{28, 8, -3, 7, -1, 1, 18, 12}};
    const Eigen::ArrayXd sigma{{15, 10, 16, 11, 9, 11, 10, 18}};
    const VectorModel schools = vector_model(10, [&](const auto& u) {
        const auto theta = u.tail(8).array();
        return -u[0] * u[0] / 50 - log1p(exp(2 * u[1]) / 25) - 7 * u[1] -
               (theta - u[0]).square().sum() * exp(-2 * u[1]) / 2 -
               ((y - theta) / sigma).square().sum() / 2;
    });
    for (int seed = 0; seed < 2; ++seed) {
        for (const VectorModel* model : {&funnel, &schools}) {
            lb::Rng rng(seed);
            const auto posterior = lb::fit(*model, rng);
            INFO(posterior.summary());
            CHECK_FALSE(posterior.reliable());
            CHECK(posterior.summary() == Mentions{{"NOT RELIABLE"}});
        }
    }
}

TEST_CASE("A poor fit is tried again from elsewhere", "[inference]") {
    // A funnel at the origin, which holds next to no mass, and a Gaussian further out.
    const VectorModel model = vector_model(2, [](const auto& u) {
        const auto funnel = -20 - u[0] * u[0] / 18 - u[0] / 2 - u[1] * u[1] * exp(-u[0]) / 2;
        return lb::log_sum_exp(funnel, -(pow(u[0] - 2, 2) + pow(u[1] - 2, 2)) / 0.18);
    });
    for (int seed = 0; seed < 2; ++seed) {
        lb::Rng rng(seed);
        check_right(lb::fit(model, rng), Eigen::Vector2d(2, 2), Eigen::Vector2d(0.3, 0.3));
    }
}

TEST_CASE("An improper posterior returns, and says so", "[inference][long]") {
    const std::array improper{
        vector_model(1, [](const auto& u) { return 0 * u[0]; }),
        vector_model(1, [](const auto& u) { return u[0]; }),
        vector_model(2, [](const auto& u) { return -u[0] * u[0]; }),
        vector_model(2, [](const auto& u) { return -pow(u[0] + u[1] - 1, 2); }),
        vector_model(1, [](const auto& u) { return -lb::softplus(-u[0]); })};
    for (const VectorModel& model : improper) {
        for (const lb::Gaussian family : {lb::Gaussian::full_rank, lb::Gaussian::mean_field}) {
            CAPTURE(&model - improper.data(), int(family));
            lb::Rng rng(1);
            const auto posterior = lb::fit(model, rng, {.family = family});
            INFO(posterior.summary());
            CHECK_FALSE(posterior.reliable());
            // A mean-field fit has an optimum anywhere along a flat ridge.
            if (family == lb::Gaussian::full_rank || &model != &improper[3]) {
                CHECK_FALSE(posterior.converged());
                CHECK(posterior.summary() == Mentions{{"improper"}});
            }
        }
    }
}

TEST_CASE("A fit finds its way into the model's domain, or shows the point tried", "[inference]") {
    lb::Rng rng(1);
    const VectorModel walled =
        vector_model(1, [](const auto& u) { return lb::Poisson{u[0]}.log_density(400); });
    check_right(lb::fit(walled, rng), Eigen::VectorXd{{401}}, Eigen::VectorXd{{std::sqrt(401)}});

    const VectorModel kinked = vector_model(1, [](const auto& u) {
        return lb::Laplace{0.0, 1.0}.log_density(u[0]);
    });
    CHECK(lb::fit(kinked, rng).approximation().variance()[0] == near(pi / 2, 0.05));

    const VectorModel nowhere =
        vector_model(2, [](const auto& u) { return log(-1 - u.squaredNorm()); });
    CHECK_ERROR(domain_error, lb::fit(nowhere, rng), "no finite starting point",
                "NaN at u[0] = 0, u[1] = 0");
    const VectorModel bad_data = vector_model(1, [](const auto& u) {
        return lb::Normal{u[0], 1.0}.log_density(not_a_number);
    });
    CHECK_ERROR(domain_error, lb::fit(bad_data, rng), "no finite starting point",
                "Normal: x is NaN");
}
