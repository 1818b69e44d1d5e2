// A user's differentiation scalar passes through log-densities and closed-form KL.
#include "support/testing.hpp"
// This module needs Eigen/Core before it.
#include <unsupported/Eigen/AutoDiff>

namespace {

using Dual = Eigen::AutoDiffScalar<Eigen::VectorXd>;

/// Compares the gradient of f(a, b) with central differences.
template <class F>
void check_gradient(double a, double b, F f) {
    const Dual result = f(Dual(a, 2, 0), Dual(b, 2, 1));
    constexpr double h = 1e-5;
    CAPTURE(a, b);
    CHECK(result.value() == near(f(a, b), 1e-12, 1e-14));
    REQUIRE(result.derivatives().size() == 2);
    CHECK(result.derivatives()[0] == near((f(a + h, b) - f(a - h, b)) / (2 * h), 1e-6, 1e-8));
    CHECK(result.derivatives()[1] == near((f(a, b + h) - f(a, b - h)) / (2 * h), 1e-6, 1e-8));
}

template <class T>
T sum(const std::vector<T>& parts) {
    return std::accumulate(parts.begin() + 1, parts.end(), parts[0],
                           [](const T& x, const T& y) -> T { return x + y; });
}

template <template <class...> class Family>
void check_family(double a, double b, double x) {
    check_gradient(a, b, [=]<class T>(const T& u, const T& v) -> T {
        return Family<T, T>(u, v).log_density(x);
    });
    check_gradient(a, x, [=]<class T>(const T& u, const T& v) -> T {
        return Family<T, double>(u, b).log_density(v);
    });
    for (const double factor : {1.0, 1.1, 3.0}) {
        check_gradient(a, b, [=]<class T>(const T& u, const T& v) -> T {
            return lb::kl_divergence(Family<T, T>(u, v), Family<>(a * factor, b));
        });
    }
}

}  // namespace

TEST_CASE("Univariate families differentiate", "[distributions]") {
    check_family<lb::Normal>(0.5, 2, 0.25);
    check_family<lb::Gamma>(1, 2, 0.5);
    check_family<lb::Gamma>(12, 0.5, 20);
    check_family<lb::Beta>(1, 3, 0.25);
    check_family<lb::Laplace>(0.5, 2, 0.25);
    check_family<lb::Cauchy>(0.5, 2, 0.25);
    check_family<lb::Gumbel>(0.5, 2, 0.25);
    check_family<lb::LogNormal>(0.5, 2, 0.25);
    check_family<lb::InverseGamma>(1.5, 2, 0.25);
    check_family<lb::Weibull>(1, 2, 0.25);
    check_family<lb::VonMises>(0.5, 2, 0.25);
    check_gradient(1.5, 0.75, []<class T>(const T& u, const T& v) -> T {
        return sum<T>({lb::Logistic{u, v}.log_density(0.5), lb::StudentT{u, 0.0, v}.log_density(u),
                       lb::HalfNormal{u}.log_density(v), lb::HalfCauchy{u}.log_density(v),
                       lb::Exponential{u}.log_density(v), lb::ChiSquared{u}.log_density(v),
                       lb::Pareto{v, u}.log_density(2.0), lb::Uniform{v, u}.log_density(1.0),
                       lb::TruncatedNormal{u, v, 0.0, 1.0}.log_density(0.5),
                       lb::Poisson{u}.log_density(3), lb::Binomial{7, v}.log_density(3),
                       lb::Geometric{v}.log_density(3), lb::NegativeBinomial{u, v}.log_density(3),
                       lb::BetaBinomial{7, u, v}.log_density(3),
                       lb::kl_divergence(lb::Normal{u, v}, lb::Laplace{0.0, 1.0}),
                       lb::kl_divergence(lb::Gamma{u, v}, lb::LogNormal{0.0, v}),
                       lb::kl_divergence(lb::Poisson{u}, lb::Poisson{v}),
                       lb::Transformed{lb::Normal{u, 1.0}, lb::Exp{}}.log_density(v),
                       lb::Mixture{std::array{1, 2}, std::array{lb::Normal{u, v}, lb::Normal{v, u}}}
                           .log_density(1.0)});
    });
    for (const double logit : {0.0, -2.0}) {
        check_gradient(logit, 0.5, []<class T>(const T& u, const T& v) -> T {
            const lb::Bernoulli coin{lb::logits(u)};
            return coin.log_density(1) + lb::kl_divergence(coin, lb::Bernoulli{v});
        });
    }
}

TEST_CASE("The functions for a model's body take a user's scalar", "[distributions]") {
    check_gradient(0.25, 2, []<class T>(const T& u, const T& v) -> T {
        return sum<T>({lb::softplus(u * v), lb::sigmoid(u), lb::log_sum_exp(u, 1.0),
                       lb::log_sum_exp(Eigen::Vector2<T>(u, v)), lb::log_mix(u, v, u),
                       lb::max(u, v * v), lb::min(u, 1), lb::select(u < v, u * v, 0.0)});
    });
}

TEST_CASE("Arrays and matrices of dual numbers differentiate", "[distributions]") {
    check_gradient(0.5, 2, []<class T>(const T& u, const T& v) -> T {
        const Eigen::Vector2<T> vector(u, v);
        const Eigen::Vector2d data(0.25, 1);
        Eigen::Matrix2<T> covariance;
        covariance << v, u, u, T(1.0);
        const lb::MultivariateNormal normal{vector, covariance};
        const Eigen::Matrix2d identity = Eigen::Matrix2d::Identity();
        const lb::LowRankNormal low_rank{data, vector, vector};
        return sum<T>(
            {low_rank.log_density(vector), lb::kl_divergence(low_rank, normal),
             lb::Dirichlet{vector}.log_density(Eigen::Vector2d(0.25, 0.75)),
             lb::kl_divergence(lb::Dirichlet{vector}, lb::Dirichlet{data}),
             lb::Multinomial{3, vector}.log_density(std::array{1, 2}),
             lb::MultivariateStudentT{v, vector, covariance}.log_density(data),
             lb::Wishart{v, covariance}.log_density(identity),
             lb::kl_divergence(lb::InverseWishart{v, covariance},
                               lb::InverseWishart{3.0, identity}),
             lb::LkjCholesky{2, v}.log_density(lb::CholeskyCorrelation::forward(vector.head(1))),
             lb::log_likelihood(lb::Normal{vector, lb::log_scale(u * v)}, data),
             normal.log_density(data),
             lb::kl_divergence(normal, lb::MultivariateNormal{data, Eigen::Matrix2d::Identity()}),
             lb::kl_divergence(lb::logits(vector), data), lb::Categorical{vector}.log_density(1)});
    });
}
