#include "app/scene/followers.h"

#include <algorithm>

#include "app/scene/from_file.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

// Without the grid, which may not work out while a slider is on its way.
Variables numbers_of(const Setup& setup) { return variables_of({.block = setup.block, .arguments = setup.arguments}); }

int64_t size_from(const std::string& expression, const Setup& setup) {
  return std::clamp<int64_t>(try_evaluate(expression, numbers_of(setup)).value_or(0), 0, INT32_MAX);
}

void set_follower(Setup& setup, const std::string& name, int64_t value) {
  const std::string part = part_of(setup, name);
  const Origin origin = origin_of(setup, part);
  if (part == name) setup.arguments[name] = std::to_string(value);
  if (part != name) (*setup.block)[name.back() - 'x'] = value;
  if (origin == Origin::kReduced) setup.file_launch->reduced[part] = value_text(setup, part);
  if (origin == Origin::kFile) note_taken(setup, part);
}

}  // namespace

std::string part_of(const Setup& setup, const std::string& name) {
  return setup.arguments.contains(name) ? name : name.substr(0, name.find('.'));
}

std::map<std::string, std::string> followers_in(const source::HostLaunch& host) {
  std::map<std::string, std::string> followers = host.derived;
  for (int axis = 0; axis < 3; ++axis) {
    if (!names_in(host.block.at(axis)).empty()) followers[std::string("block.") + "xyz"[axis]] = host.block.at(axis);
  }
  return followers;
}

Followers::Followers(const Setup& setup, const std::string& slider) {
  if (!setup.file_launch) return;
  const Variables numbers = numbers_of(setup);
  for (const auto& [name, expression] : setup.file_launch->followers) {
    const std::string part = part_of(setup, name);
    if (part != part_of(setup, slider) && numbers.contains(name) && origin_of(setup, part) != Origin::kGiven &&
        numbers.at(name) == size_from(expression, setup))
      expressions_[name] = expression;
  }
}

// One may follow another, in any order.
void Followers::follow(Setup& setup) const {
  for (size_t round = 0; round < expressions_.size(); ++round) {
    for (const auto& [name, expression] : expressions_) set_follower(setup, name, size_from(expression, setup));
  }
}

}  // namespace warplens::app
