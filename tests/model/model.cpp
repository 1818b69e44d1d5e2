#include <Eigen/LU>
#include "support/models.hpp"

namespace {

const auto every_declaration = lb::Model{
    lb::parameters(
        lb::real("a"), lb::positive("b", 2), lb::unit("c"),
        lb::bounded("d", -1, [](const auto& a, const auto&, const auto& c) { return c + a * a; }),
        lb::bounded("e", 3, double(inf)), lb::bounded("f", -double(inf), 2, 2), lb::ordered("g", 3),
        lb::simplex("h", 3), lb::cholesky_correlation("L", 3)),
    [](const auto& a, const auto& b, const auto& c, const auto& d, const auto& e, const auto& f,
       const auto& g, const auto& h,
       const auto& factor) { return a * b[1] + c * d + e * f[0] + g[2] * h[0] + factor(2, 1); }};

}  // namespace

TEST_CASE("A model adds the Jacobian of every declaration", "[model]") {
    const auto& model = every_declaration;
    REQUIRE(model.dimension() == 16);
    const std::vector<std::string> names = model.names();
    REQUIRE(names.size() == 23);
    CHECK(names[2] == "b[1]");
    CHECK(names[16] == "L[2,0]");
    // The elements that the others follow from.
    const std::array<Index, 16> free{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 16, 19};
    Inputs inputs(1);
    for (int trial = 0; trial < 5; ++trial) {
        const Eigen::VectorXd u = inputs.vector(16, -2, 2);
        const Eigen::VectorXd point = model.constrain(u);
        Eigen::MatrixXd jacobian(16, 16);
        for (Index i = 0; i < 16; ++i) {
            jacobian.col(i) = differences(
                [&](const auto& v) { return model.constrain(v)[free[std::size_t(i)]]; }, u);
        }
        CHECK(model.log_joint(point) ==
              near(point[0] * point[2] + point[3] * point[4] + point[5] * point[6] +
                       point[10] * point[11] + point[19],
                   1e-12, 1e-12));
        CHECK(model.log_density(u) - model.log_joint(point) ==
              near(std::log(std::abs(jacobian.determinant())), 0, 1e-7));
        CHECK((model.unconstrain(point) - u).norm() == near(0, 0, 1e-11));
    }
    CHECK(check_lanes(model, Eigen::VectorXd::Zero(16), 2) == 0);
}

TEST_CASE("A model has no density outside its constraints", "[model]") {
    const Eigen::VectorXd inside = every_declaration.constrain(Eigen::VectorXd::Zero(16));
    for (const auto& [element, value] : {std::pair{1, -1.0},
                                         {3, 1.5},
                                         {4, 0.6},
                                         {5, 2.0},
                                         {7, 3.0},
                                         {9, -1.0},
                                         {11, 0.5},
                                         {15, 0.5}}) {
        Eigen::VectorXd point = inside;
        point[element] = value;
        CAPTURE(element);
        CHECK(every_declaration.log_joint(point) == -inf);
        CHECK_ERROR(domain_error, every_declaration.unconstrain(point), "unconstrain",
                    "constraint");
    }
}

TEST_CASE("Bad declarations and points are named", "[model]") {
    CHECK_ERROR(invalid_argument, lb::real("eta", -1), "eta", "size -1");
    CHECK_ERROR(invalid_argument, lb::simplex("shares", 1), "shares", "at least 2");
    CHECK_ERROR(domain_error, lb::bounded("x", 2, 1), "x has the bounds 2 and 1");
    CHECK_ERROR(invalid_argument,
                (lb::Model{lb::parameters(lb::real("x"), lb::real("x")),
                           [](double, double) { return 0.0; }}),
                "\"x\"", "twice");
    CHECK_ERROR(invalid_argument, every_declaration.log_joint(std::vector{1, 2}), "size 2",
                "size 23");
    CHECK_ERROR(domain_error,
                every_declaration.log_density(Eigen::VectorXd::Constant(16, not_a_number).eval()),
                "point[0]", "NaN");
}

TEST_CASE("A body may bring its own gradient", "[model]") {
    const lb::Model model{lb::parameters(lb::real("a"), lb::positive("b")),
                          lb::WithGradient{[](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
                              gradient << 2 * x[0] * x[1], x[0] * x[0];
                              return x[0] * x[0] * x[1];
                          }}};
    CHECK(check_lanes(model, Eigen::Vector2d(1, 0)) == 0);
    CHECK(model.gradient(std::array{3, 0}) == Eigen::Vector2d(6, 10));
}

TEST_CASE("elbo runs a Model in lanes", "[model]") {
    // The Gamma(3, 2) of z, with a branch that changes nothing.
    const lb::Model model{
        lb::parameters(lb::positive("z")), [](const auto& z) {
            return z > 1.5 ? lb::Gamma{3, 2}.log_density(z) : log(4 * z * z) - 2 * z;
        }};
    lb::Rng rng(1);
    const auto on_log = lb::elbo(lb::Normal{0.23879844144149772, 0.57735026918962576}, model, rng,
                                 {.draws = 40'000});
    CHECK(on_log.value == near(-0.027677925684998339, 0, 4 * on_log.standard_error));
    CHECK(on_log.reruns > 10'000);
    CHECK(on_log.reruns <= 20'000);
    const lb::Estimate exact = lb::elbo(lb::Gamma{3, 2}, model, rng, {.draws = 777});
    CHECK(exact.value == near(0, 0, 1e-13));
    CHECK(exact.draws == 777);

    const VectorModel partial = vector_model(1, [](const auto& u) {
        return lb::Normal{0.0, u[0]}.log_density(1.0);
    });
    CHECK_ERROR(domain_error, lb::elbo(lb::Normal{1.0, 1.0}, partial, rng), "elbo", "u[0] = -",
                "Normal: scale is -");
    const VectorModel half = vector_model(1, [](const auto& u) {
        return lb::Gamma{3, 2}.log_density(u[0]);
    });
    CHECK(lb::elbo(lb::Normal{0.5, 1.0}, half, rng, {.draws = 200}).value == -inf);
    CHECK_ERROR(
        invalid_argument,
        lb::elbo(lb::Normal{0.0, 1.0}, vector_model(2, [](const auto& u) { return u[0]; }), rng),
        "size 1", "size 2");

    lb::Rng first(2);
    lb::Rng second(2);
    CHECK(lb::elbo(lb::Normal{0.0, 1.0}, model, first).value ==
          lb::elbo(lb::Normal{0.0, 1.0}, model, second, {.threads = 2}).value);
}
