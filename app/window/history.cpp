#include "app/window/history.h"

#include <utility>

namespace warplens::app {
namespace {

constexpr size_t kMostSteps = 500;

Setup without_source(Setup setup) {
  setup.input = {};
  return setup;
}

}  // namespace

History::History(const Setup& setup) : present_(without_source(setup)) {}

void History::record(const Setup& setup) {
  Setup launch = without_source(setup);
  if (launch == present_) return;
  if (!launch.block) return;  // its guesses have yet to come
  if (present_.block) past_.push_back(present_);
  present_ = std::move(launch);
  if (past_.size() > kMostSteps) past_.pop_front();
  future_.clear();
}

void History::amend(const Setup& from, const Setup& to) {
  if (present_ == without_source(from)) present_ = without_source(to);
}

void History::travel(Setup& setup, std::deque<Setup>& toward, std::deque<Setup>& behind) {
  record(setup);
  if (toward.empty()) return;
  behind.push_back(std::exchange(present_, std::move(toward.back())));
  toward.pop_back();
  source::Input input = std::move(setup.input);
  setup = present_;
  setup.input = std::move(input);
}

}  // namespace warplens::app
