#include <Eigen/SparseCore>
#include "support/testing.hpp"

namespace {

using Precise = Eigen::ArrayX<long double>;
using Measures = std::array<double, 11>;
constexpr std::array<double, 5> orders{0, 0.3, 2, 400, inf};

template <class P, class Q>
Measures measures(const P& p, const Q& q, const lb::KlOptions& options = {}) {
    Measures all{lb::entropy(p, options),
                 lb::cross_entropy(p, q, options),
                 lb::js_divergence(p, q, options),
                 lb::jeffreys_divergence(p, q, options),
                 lb::hellinger_distance(p, q, options),
                 lb::total_variation_distance(p, q, options)};
    for (std::size_t k = 0; k < orders.size(); ++k) {
        all[6 + k] = lb::renyi_divergence(p, q, orders[k], options);
    }
    return all;
}

/// The definitions.
Measures defined_measures(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
    std::array<long double, 11> sums{};
    const Precise ps = a.cast<long double>() / a.cast<long double>().sum();
    const Precise qs = b.cast<long double>() / b.cast<long double>().sum();
    const auto x_log = [](long double x, long double y) { return x > 0 ? x * std::log(y) : 0; };
    for (Index i = 0; i < ps.size(); ++i) {
        const long double p = ps[i];
        const long double q = qs[i];
        sums[0] -= x_log(p, p);
        sums[1] -= x_log(p, q);
        sums[2] += (x_log(p, 2 * p / (p + q)) + x_log(q, 2 * q / (p + q))) / 2;
        sums[3] += x_log(p, p / q) + x_log(q, q / p);
        sums[4] += std::pow(std::sqrt(p) - std::sqrt(q), 2) / 2;
        sums[5] += std::abs(p - q) / 2;
        for (std::size_t k = 0; k < 4 && p > 0; ++k) {
            sums[6 + k] += p * std::pow(p / q, orders[k] - 1.0L);
        }
        sums[10] = p > 0 ? std::max(sums[10], std::log(p / q)) : sums[10];
    }
    sums[4] = std::sqrt(sums[4]);
    for (std::size_t k = 0; k < 4; ++k) {
        sums[6 + k] = std::log(sums[6 + k]) / (orders[k] - 1);
    }
    Measures result;
    std::copy(sums.begin(), sums.end(), result.begin());
    return result;
}

void check_measures(const char* form, const Measures& actual, const Measures& expected,
                    double relative, double absolute = 1e-17) {
    for (std::size_t k = 0; k < actual.size(); ++k) {
        CAPTURE(form, k);
        CHECK(actual[k] == near(expected[k], relative, absolute));
    }
}

long double defined_information(const Eigen::MatrixXd& table) {
    const Eigen::MatrixX<long double> p =
        table.cast<long double>() / table.cast<long double>().sum();
    long double sum = 0;
    for (Index i = 0; i < p.rows(); ++i) {
        for (Index j = 0; j < p.cols(); ++j) {
            sum +=
                p(i, j) > 0 ? p(i, j) * std::log(p(i, j) / (p.row(i).sum() * p.col(j).sum())) : 0;
        }
    }
    return sum;
}

Eigen::MatrixXd random_counts(Inputs& inputs, Index rows, Index cols, double lowest) {
    Eigen::MatrixXd counts = inputs.matrix(rows, cols, lowest, 20).array().floor().max(0);
    counts(0) += 1;
    return counts;
}

Eigen::VectorXd logs_of(const Eigen::VectorXd& x) {
    return x.unaryExpr([](double w) { return std::log(w) + 3; });
}

}  // namespace

TEST_CASE("Measures of vectors match their definitions in every form", "[discrete][property]") {
    Inputs inputs(21);
    for (int trial = 0; trial < 30; ++trial) {
        const Index size = inputs.integer(2, 70);
        const Eigen::VectorXd p = random_counts(inputs, size, 1, trial % 3 == 0 ? 1 : -30);
        const Eigen::VectorXd q = random_counts(inputs, size, 1, trial % 3 < 2 ? 1 : -30);
        CAPTURE(trial, size);
        const Measures expected = defined_measures(p, q);
        check_measures("weights", measures(p, q), expected, 1e-13);
        check_measures("extreme scales",
                       measures(Eigen::VectorXd(p * 0x1p1018), Eigen::VectorXd(q * 0x1p-1060)),
                       expected, 1e-12);
        check_measures("float",
                       measures(Eigen::VectorXf(p.cast<float>()), Eigen::VectorXf(q.cast<float>())),
                       expected, 1e-5);
        check_measures("logits", measures(lb::logits(logs_of(p)), lb::logits(logs_of(q))), expected,
                       1e-12);
        const Eigen::SparseVector<double> a = p.sparseView();
        const Eigen::SparseVector<double> b = q.sparseView();
        check_measures("sparse", measures(a, b), expected, 1e-13);
        check_measures("sparse, smoothed", measures(a, b, {.pseudocount = 0.5}),
                       defined_measures(p.array() + 0.5, q.array() + 0.5), 1e-13);
        CHECK(lb::js_divergence(a, q) == near(expected[2]));
        CHECK(lb::total_variation_distance(p, lb::logits(logs_of(q))) == near(expected[5]));

        Eigen::MatrixXd both(size, 2);
        both << p, q;
        const Eigen::MatrixXd swapped = both.rowwise().reverse();
        CHECK(lb::js_divergence(both.colwise(), swapped.colwise())[1] == near(expected[2]));
    }
}

TEST_CASE("Measures keep their digits on nearly equal vectors", "[discrete][pitfalls]") {
    using V = Eigen::VectorXd;
    CHECK(lb::js_divergence(V{{0.375, 0.625}}, V{{0.375 + 0x1p-30, 0.625 - 0x1p-30}}) ==
          near(4.6259292669737617e-19, 1e-13));

    // To first order each is a multiple of the variance of log(p/q). No total here is exact.
    const V q{{0.1, 0.7, 0.3, 1.9, 0.2}};
    const V p = q + 0x1p-45 * V{{1, -2, 0, 5, 1}};
    const Eigen::ArrayXd weights = q / q.sum();
    const auto expected = [&](Eigen::ArrayXd u) {
        u -= (weights * u).sum();
        const double v = (weights * u.square()).sum();
        const double entropy = -(weights * weights.log()).sum();
        return Measures{
            entropy, entropy,  v / 8, v,       std::sqrt(v / 8), (weights * u.abs()).sum() / 2,
            0,       0.15 * v, v,     200 * v, u.maxCoeff()};
    };
    check_measures("weights", measures(p, q), expected((p - q).array() / q.array()), 1e-9, 0);
    const V b = logs_of(q);
    const V a = b + (p - q);
    check_measures("logits", measures(lb::logits(a), lb::logits(b)), expected(a - b), 1e-9, 0);
    const double step = 0x1p-70;
    CHECK(lb::total_variation_distance(V{{3, 3}}, lb::logits(V{{0, step}})) ==
          near(step / 4, 1e-9));

    const Measures equal = measures(q, V(4 * q));
    CHECK(std::all_of(equal.begin() + 2, equal.end(), [](double value) { return value == 0; }));
    CHECK(lb::entropy(V{{1, 1e-30}}) == near(1e-30 * (1 + 30 * std::log(10.0))));
    CHECK(lb::entropy(lb::logits(V{{0, -100}})) == near(101 * std::exp(-100.0)));
}

TEST_CASE("Measures of far vectors, and of bad ones", "[discrete]") {
    using V = Eigen::VectorXd;
    check_measures("disjoint", measures(V{{1, 0}}, V{{0, 1}}),
                   {0, inf, std::log(2), inf, 1, 1, inf, inf, inf, inf, inf}, 1e-15);
    CHECK(lb::renyi_divergence(lb::logits(V{{0, -4000}}), lb::logits(V{{-4000, 0}}), 0.5) ==
          near(4000 - 2 * std::log(2)));
    CHECK(lb::renyi_divergence(lb::logits(V{{0, -1000}}), lb::logits(V{{0, -3000}}), 2) ==
          near(1000));
    CHECK(lb::renyi_divergence(V{{1, 3}}, V{{1, 1}}, 1 + 1e-12) ==
          near(0.13081203594113696, 1e-11));
    CHECK(lb::js_divergence(std::vector{1, 3}, std::vector{2, 6}) == 0);

    CHECK_ERROR(domain_error, lb::js_divergence(V{{1, -1}}, V{{1, 1}}),
                "js_divergence: p[1] is -1");
    CHECK_ERROR(domain_error, lb::entropy(lb::logits(V{{1, not_a_number}})),
                "entropy: p[1] is NaN");
    CHECK_ERROR(domain_error, lb::js_divergence(lb::logits(V{{1, 1}}), lb::logits(V{{-inf, -inf}})),
                "all -inf");
    CHECK_ERROR(domain_error, lb::renyi_divergence(V{{1}}, V{{1}}, -1), "order is -1");
    CHECK_ERROR(invalid_argument, lb::hellinger_distance(V{{1, 1}}, V{{1}}), "size 2", "size 1");

    Eigen::SparseVector<double> a(2'000'000'000);
    Eigen::SparseVector<double> b = a;
    CHECK_ERROR(domain_error, lb::kl_divergence(a, b), "total of zero");
    CHECK(lb::entropy(a, {.pseudocount = 1}) == near(std::log(2e9)));
    a.insert(7) = b.insert(7) = b.insert(1'999'999'999) = 1;
    CHECK(lb::kl_divergence(a, b) == near(std::log(2)));
    a.insert(900) = -2;
    CHECK_ERROR(domain_error, lb::kl_divergence(a, b), "p[900] is -2");
}

TEST_CASE("Mutual information", "[discrete][property]") {
    Inputs inputs(22);
    for (int trial = 0; trial < 20; ++trial) {
        const Eigen::MatrixXd table = random_counts(inputs, inputs.integer(2, 19),
                                                    inputs.integer(2, 9), trial % 2 == 0 ? -60 : 0);
        const Near expected = near(defined_information(table), 1e-12, 1e-17);
        const Near smoothed = near(defined_information(table.array() + 0.25));
        const Eigen::SparseMatrix<double, Eigen::RowMajor> sparse = table.sparseView();
        const Eigen::MatrixXd logs = logs_of(table.reshaped()).reshaped(table.rows(), table.cols());
        CAPTURE(trial);
        CHECK(lb::mutual_information(table) == expected);
        CHECK(lb::mutual_information(lb::logits(logs)) == expected);
        CHECK(lb::mutual_information(sparse) == expected);
        CHECK(lb::mutual_information(table, {.pseudocount = 0.25}) == smoothed);
        CHECK(lb::mutual_information(sparse, {.pseudocount = 0.25}) == smoothed);
    }
    using M = Eigen::MatrixXd;
    CHECK(lb::mutual_information(M{{2, 6, 14}, {3, 9, 21}}) == 0);
    const double odds = 0x1p-60;  // the information is a 32nd of the squared log odds ratio
    CHECK(lb::mutual_information(lb::logits(M{{odds, 0}, {0, 0}})) == near(odds * odds / 32, 1e-9));
    const double step = 0x1p-50 / 0.1;
    CHECK(lb::mutual_information(M{{0.1 + 0x1p-50, 0.1}, {0.1, 0.1}}) ==
          near(step * step / 32, 1e-9));
    CHECK_ERROR(domain_error, lb::mutual_information(M{{1, 2}, {-1, 1}}), "table[1, 0] is -1");
}
