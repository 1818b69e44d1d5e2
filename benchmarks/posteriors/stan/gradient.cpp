// Times Stan Math's gradient of the model that stanc wrote to MODEL_HEADER.
// Usage: gradient DATA.json. It prints the nanoseconds for one gradient.
#include MODEL_HEADER
#include <chrono>
#include <fstream>
#include <iostream>
#include <stan/io/json/json_data.hpp>

int main(int /*count*/, char** arguments) {
    std::ifstream file(arguments[1]);
    stan::json::json_data data(file);
    const stan_model model(data);
    const Eigen::VectorXd point = Eigen::VectorXd::Random(model.num_params_r()) / 4;
    const auto log_density = [&](auto x) { return model.template log_prob<true, true>(x); };
    Eigen::VectorXd gradient;
    double value = 0;
    double best = 1e300;
    for (int round = 0; round < 15; ++round) {
        const auto start = std::chrono::steady_clock::now();
        std::chrono::duration<double, std::nano> elapsed{};
        int calls = 0;
        for (; elapsed.count() < 2e7; calls += 32) {
            for (int i = 0; i < 32; ++i) {
                stan::math::gradient(log_density, point, value, gradient);
            }
            elapsed = std::chrono::steady_clock::now() - start;
        }
        best = std::min(best, elapsed.count() / calls);
    }
    std::cout << best << '\n';
}
