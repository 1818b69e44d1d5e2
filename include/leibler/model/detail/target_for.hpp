#pragma once

#include <leibler/model/detail/adapted.hpp>
#include <leibler/model/detail/flat_draws.hpp>

namespace leibler::detail {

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
        Target target = free ? log_joint.template target<Space::unconstrained>()
                             : log_joint.template target<Space::constrained>();
        check.same_size("a draw of the proposal", size,
                        free ? "the model's unconstrained vector" : "the model's constrained point",
                        target.dimension);
        return target;
    } else if constexpr (AdaptedModel<LogJoint>) {
        Target target = target_for(check, log_joint.inner, q, engine);
        log_joint.adapt(target);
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
