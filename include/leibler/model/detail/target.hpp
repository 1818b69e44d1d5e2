#pragma once

#include <leibler/model/detail/flat_draws.hpp>
#include <leibler/model/model.hpp>

namespace leibler::detail {

/// Any log joint density, as a function of a column of numbers. The code that runs on one is
/// compiled once, however many models a program has.
struct Target {
    LaneFunction function;
    Index dimension;
    Layout layout;  ///< of the function's outputs
    bool has_gradient;
    PassRunner runner = {};
    std::int64_t evaluations = 0;

    template <class Points>
    Evaluation values(const Points& points, bool with_outputs = false) {
        evaluations += points.cols();
        return runner.run(function, points, 0, with_outputs ? layout.size() : 0);
    }

    template <class Points>
    Evaluation gradients(const Points& points) {
        evaluations += points.cols();
        return runner.run(function, points, dimension);
    }

    /// Such as `the log joint is NaN at mu = 0, tau = 1`, with the error that it threw, if any.
    template <class Point>
    std::string describe(const Point& point) {
        const Evaluation at = values(Eigen::MatrixXd(point), true);
        const std::string where =
            at.outputs.hasNaN() ? message("the draw ", point) : layout.describe(at.outputs.data());
        return at.failure.empty()
                   ? message("the log joint is ", at.values[0], " at ", where)
                   : message("the log joint fails at ", where, " (", at.failure, ")");
    }
};

template <Space Given, DeclaredModel M>
Target target_on(const M& model) {
    return {model.template in_lanes<Given>(),
            Given == Space::unconstrained ? model.dimension() : model.layout().size(),
            model.layout(), M::has_gradient()};
}

template <class Support>
bool is_unbounded(const Support& support) {
    if constexpr (is_interval<Support>) {
        const auto every_one_is = [](auto ends, double end) {
            return std::all_of(data_of(ends), data_of(ends) + dimensions_of(ends).size(),
                               [=](auto value) { return value == end; });
        };
        return every_one_is(support.low, -infinity<double>) &&
               every_one_is(support.high, infinity<double>);
    } else if constexpr (requires { support.bijection; }) {
        if constexpr (decltype(support.bijection)::is_elementwise) {
            return is_unbounded(support.support) &&
                   !is_finite(support.bijection.forward(infinity<double>)) &&
                   !is_finite(support.bijection.forward(-infinity<double>));
        }
        return false;
    } else if constexpr (requires { support.support; }) {
        return is_unbounded(support.support);
    } else if constexpr (requires { std::tuple_size<Support>::value; }) {
        return std::apply([](const auto&... part) { return (is_unbounded(part) && ...); }, support);
    } else {
        return std::same_as<Support, RealVectors>;
    }
}

/// The log joint as a function of q's flattened draws. For a `Model`, a proposal that ranges over
/// all real numbers draws the unconstrained vector, and any other the constrained point.
template <class LogJoint, class Proposal, class Engine>
Target target_for(const Check& check, LogJoint& log_joint, const Proposal& q,
                  const Engine& engine) {
    const auto like = example_draw(q, engine);
    std::vector<double> flat;
    flatten(like, flat);
    const auto size = Index(flat.size());
    if constexpr (DeclaredModel<LogJoint>) {
        bool free = true;
        if constexpr (requires { q.support(); }) {
            free = is_unbounded(q.support());
        }
        Target target = free ? target_on<Space::unconstrained>(log_joint)
                             : target_on<Space::constrained>(log_joint);
        check.same_size("a draw of the proposal", size,
                        free ? "the model's unconstrained vector" : "the model's constrained point",
                        target.dimension);
        return target;
    } else {
        static_assert(std::is_invocable_r_v<double, LogJoint&, decltype(like)>,
                      "the log joint must take one draw of the proposal and return a number");
        const auto function = [&log_joint, like, size](const Var* inputs,
                                                       std::vector<Var>* outputs) {
            if (outputs != nullptr) {
                outputs->assign(inputs, inputs + size);
            }
            return record_plain_call(inputs, size, [&](const Eigen::VectorXd& point, auto&) {
                const double* from = point.data();
                const auto draw = unflattened<void>(like, from);
                return double(log_joint(draw));
            });
        };
        return {function, size, Layout({{"z", Number<decltype(like)> ? 0 : 1, size}}), false};
    }
}

}  // namespace leibler::detail
