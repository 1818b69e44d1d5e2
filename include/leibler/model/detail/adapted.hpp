#pragma once

#include <leibler/model/model.hpp>

namespace leibler::detail {

/// A model or a bare log joint, with a change to how it is evaluated.
template <class LogJoint>
struct Adapted {
    LogJoint& inner;
    std::function<void(Target&)> adapt;

    static constexpr bool is_model = DeclaredModel<LogJoint>;

    static constexpr bool has_gradient() {
        if constexpr (is_model) {
            return LogJoint::has_gradient();
        } else {
            return false;
        }
    }
    static constexpr bool has_rows() { return LogJoint::has_rows(); }
    Index dimension() const { return inner.dimension(); }
    const Layout& layout() const { return inner.layout(); }

    template <Space Given>
    Target target() const {
        Target made = inner.template target<Given>();
        adapt(made);
        return made;
    }
};

template <class LogJoint>
concept AdaptedModel = requires(const LogJoint& log_joint) {
    log_joint.adapt;
    log_joint.inner;
};

}  // namespace leibler::detail
