#pragma once

#include <leibler/model/detail/adapted.hpp>

namespace leibler {

/// A model `OverRows` as one batch sees it: the likelihood of those rows, scaled by the number of
/// all rows over the batch's size, and the prior as it is. It refers to the model, and any bound
/// takes it.
template <detail::DeclaredModel M>
auto minibatch(const M& model, const Batch& batch) {
    static_assert(M::has_rows(), "minibatch needs a Model whose body is OverRows");
    return detail::Adapted<const M>{model, [batch](detail::Target& target) {
                                        target.choose_rows(detail::Check("minibatch"), batch);
                                    }};
}

template <detail::DeclaredModel M>
void minibatch(const M&& model, const Batch& batch) = delete;

}  // namespace leibler
