// What a model's body may do with its parameters.
#include "support/models.hpp"

TEST_CASE("The functions of <cmath> differentiate", "[autodiff]") {
    using std::abs;
    check_body("elementary", {0.5, 2}, [](const auto& u) {
        const auto& x = u[0];
        const auto& y = u[1];
        return exp(x) * log(y) + sqrt(y) / x - expm1(x) + log1p(x) + log2(y) + log10(y) + exp2(x) +
               cbrt(y) + pow(x, y) + pow(-y, 3) + pow(2, x) + pow(x, 2) + abs(x - 0.5) + fabs(-y) +
               hypot(x, y) + fma(x, y, x) + fmin(x, 0.5) + fmax(2, y);
    });
    check_body("circular", {0.5, 2}, [](const auto& u) {
        const auto& x = u[0];
        return sin(x) + 2 * cos(x) + tan(x) + asin(x) + 2 * acos(x) + atan(x) + atan2(x, -u[1]) +
               sinh(x) + 2 * cosh(x) + tanh(x) + asinh(x) + acosh(u[1]) + atanh(x);
    });
    check_body("special", {0.5, 8}, [](const auto& u) {
        return erf(u[0]) + 2 * erfc(u[0]) + lgamma(u[1]) + lgamma(-u[0]) + tgamma(-u[0]) +
               tgamma(u[0] - 2) + floor(u[0]) + ceil(u[0]) + round(u[0] + 0.25) + trunc(u[0]);
    });
}

TEST_CASE("The library's functions do not part the lanes", "[autodiff]") {
    check_body("functions", {0, 0, 0.5}, [](const auto& u) {
        return lb::select(u[0] > 0, sqrt(u[0]), u[1]) + lb::max(u[0], u[1]) + 2 * lb::min(u[0], 0) +
               lb::softplus(u[0]) + lb::sigmoid(u).sum() + lb::log_sum_exp(u[0], u[1]) +
               lb::log_sum_exp(u) + lb::log_mix(u[2], u[0], u[1]) +
               lb::log_mix(u[2], u, 0.25).sum() + u.maxCoeff() + u.cwiseMax(0).sum() +
               (u[0] > u[1]) * u[2];
    });
}

TEST_CASE("The library's functions keep their range and pass NaN on", "[autodiff]") {
    CHECK(lb::softplus(-50) == near(std::exp(-50.0)));
    CHECK(lb::softplus(800.0F) == 800);
    CHECK(lb::sigmoid(0) == 0.5);
    CHECK(lb::log_sum_exp(1000, 1000.0) == near(1000 + std::numbers::ln2));
    CHECK(lb::log_sum_exp(-inf, -inf) == -inf);
    CHECK(lb::log_sum_exp(std::vector{-1000.0, -1000.0, -1000.0}) == near(std::log(3.0) - 1000));
    CHECK(lb::log_mix(0.25, std::log(2.0), std::log(6.0)) == near(std::log(5.0)));
    CHECK(lb::log_mix(0, 1000.0, -3.0) == -3);
    CHECK(lb::log_mix(1, -3.0, 1000.0) == -3);
    CHECK(lb::log_mix(0.5, -inf, -inf) == -inf);
    CHECK(lb::max(1, 2.5) == 2.5);
    CHECK(lb::min(1, 2.5) == 1);
    for (const auto& [a, b] :
         {std::pair<double, double>{not_a_number, -inf}, {-inf, not_a_number}}) {
        CHECK(std::isnan(lb::max(a, b)));
        CHECK(std::isnan(lb::min(a, b)));
        CHECK(std::isnan(lb::log_sum_exp(a, b)));
        CHECK(std::isnan(lb::log_mix(0.5, a, b)));
    }
    CHECK_ERROR(domain_error, lb::log_mix(1.5, 0.0, 0.0), "log_mix", "weight", "1.5");
}

TEST_CASE("Branches and loops on parameters are right, and are counted", "[autodiff]") {
    const std::array table{1.0, 2.0, 4.0, 8.0};
    const VectorModel model = vector_model(2, [&]<class T>(const Eigen::VectorX<T>& u) {
        // A lane that takes the wrong side would throw here.
        T sum = u[0] > 0 ? lb::Normal{0.0, u[0]}.log_density(u[0] / 2) : u[0] * u[1];
        for (T x = u[1] + 2; x < 20; x *= x) {
            sum += x;
        }
        return sum + std::max(u[0], u[1]) * table[std::size_t(u[1] * 2 + 2)];
    });
    const std::int64_t reruns = check_lanes(model, Eigen::Vector2d(0, 0), 0.9);
    CHECK(reruns > 0);
    CHECK(reruns < 19);
    const VectorModel indexed = vector_model(1, [](const auto& u) { return u[0] * int(u[0]); });
    CHECK_ERROR(domain_error, indexed.gradient(std::array{1e10}), "does not fit the integer");
}

TEST_CASE("A long recursion stays in range wherever plain doubles do", "[autodiff]") {
    check_body("recursions", {0.5, 1}, []<class T>(const Eigen::VectorX<T>& u) {
        T population = u[0];
        T growth = 1;
        for (int step = 0; step < 1200; ++step) {
            population = 2.5 * population * (1 - population * u[1]);
            growth *= (1e4 + u[0]) / 1e4;
        }
        return population + growth;
    });
}

TEST_CASE("Products with data are right in every layout", "[autodiff]") {
    const Eigen::MatrixXd x = Inputs(4).matrix(70, 3);
    const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows = x;
    const Eigen::MatrixXi counts = (4 * x).cast<int>();
    const Eigen::VectorXd y = Inputs(5).vector(70);
    const std::vector<int> group{2, 0, 0, 1};
    check_body("products", {0.5, -1, 2}, [&]<class T>(const Eigen::VectorX<T>& beta) {
        const auto lazy = x * beta;
        const Eigen::VectorX<T> residual = y - lazy;
        const Eigen::VectorX<T> from_temporary = Eigen::MatrixXd(2 * x) * (beta * beta[0]);
        const Eigen::MatrixX<T> outer = beta * beta.transpose();
        const Eigen::MatrixX<T> both = x * (outer * outer);
        return residual.squaredNorm() + from_temporary.dot(y) + both.row(5).sum() +
               (by_rows * beta).norm() + (x.block(3, 1, 9, 2) * beta.tail(2)).array().exp().sum() +
               (x.transpose() * residual).sum() + (residual.transpose() * x).norm() +
               (counts.cast<T>() * beta).sum() + beta(group).prod();
    });
    const VectorModel whole = vector_model(3, [&]<class T>(const Eigen::VectorX<T>& beta) {
        if constexpr (std::same_as<T, double>) {
            return (counts.cast<double>() * beta).squaredNorm();
        } else {
            return (counts * beta).squaredNorm();
        }
    });
    CHECK(check_lanes(whole, Eigen::Vector3d(1, 2, 3)) == 0);
}
