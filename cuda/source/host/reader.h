#pragma once

// Walks host code token by token. Its parts are in statements.cpp, declarations.cpp, expressions.cpp, functions.cpp
// and library.cpp. Every step keeps within the range that it is given, whatever the tokens are.

#include <functional>
#include <set>

#include "cuda/source/host/calls.h"
#include "cuda/source/host/store.h"

namespace warplens::source::host {

inline bool starts_launch(std::string_view token) {
  return is_one_of(token, {"<<<", "cudaLaunchKernel", "cudaLaunchCooperativeKernel"});
}

class Reader {
 public:
  explicit Reader(const Program& program);

  std::vector<Call> run();

 private:
  enum class Flow : uint8_t { kNext, kBreak, kContinue, kReturn };
  using Scope = std::map<std::string, Value*, std::less<>>;
  using Operands = std::vector<Operand>;

  struct Exhausted {};

  // Counts a step and a level of nesting, and throws Exhausted past the limit of either.
  class Step {
   public:
    explicit Step(Reader& reader);
    ~Step() { --reader_.nesting_; }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

   private:
    Reader& reader_;
  };

  struct Frame {
    std::vector<Scope> scopes = std::vector<Scope>(1);
    std::optional<Value> result;
    const Declaration* function = nullptr;
    size_t first_step = 0;
  };

  struct Lambda {
    Range parameters;
    Range body;
    std::vector<Scope> captured;
  };

  struct Type {
    std::string name;
    std::string element;  // of a container
    bool is_reference = false;
  };

  // Ranges are consumed from the front.
  std::string_view peek(Range range, size_t ahead = 0) const;
  bool is_word(Range range, size_t ahead = 0) const;
  bool accept(Range& range, std::string_view text) const;
  Range take_brackets(Range& range) const;  // what is inside them
  Range take_until(Range& range, std::string_view mark) const;
  std::optional<Range> take_template_list(Range& range) const;
  std::vector<Range> items_of(Range list) const;
  Value* find(std::string_view name) const;
  Value* declare(const std::string& name, const std::string& type);

  // statements.cpp
  Range take_statement(Range& range);
  Flow statements(Range range);
  Flow statement(Range range);
  Flow choice(Range range);
  Flow selection(Range range);
  Flow loop(Range condition, Range step, Range body, bool runs_once);
  Flow counted_loop(Range range);
  void any_of(const std::vector<std::function<Flow()>>& branches);

  // declarations.cpp
  std::optional<Type> take_type(Range& range);
  void take_pointers(Range& range, Type& type) const;
  bool names_type(Range range);
  bool declaration(Range range);
  void declarator(Range range, Type type, bool is_typedef);
  void definition(Range& range);
  Value constructed(const Type& type, const Operands& parts, bool is_braced);

  // expressions.cpp
  Operand expression(Range range);
  Operands operands(Range list);
  Operand assignment(Range& range);
  Operand binary(Range& range, int lowest);
  Operand unary(Range& range);
  Operand postfix(Range& range, Operand operand);
  Operand primary(Range& range);
  Operand named(Range& range);
  Operand measured(Range& range);
  std::vector<Scope> captured(Range list);
  Operand lambda(Range& range);
  Operand combine(std::string_view symbol, const Operand& left, const Operand& right);

  // functions.cpp
  void start_at(const Declaration& function, bool knows_arguments);
  Value call(const Value& function, const Operands& arguments);
  Value enter(const Declaration& function, const std::vector<std::string>& template_arguments,
              const Operands& arguments);
  Value enter(const Lambda& lambda, const Operands& arguments);
  void bind(Range parameter, const Operand* argument);
  Operands with_defaults(const std::string& kernel, const Operands& arguments);
  void launch(const Value& kernel, const Operands& geometry, const Operands& arguments, size_t at);
  void launch_by_call(const Operands& arguments, size_t at);

  // library.cpp
  std::optional<Value> library_call(const Value& function, const Operands& arguments);
  bool memory_call(const std::string& name, const Operands& arguments);
  bool texture_call(const std::string& name, const Operands& arguments);
  Value method_call(const Operand& object, std::string_view name, const Operands& arguments);

  const Program& program_;
  TokenSpan tokens_;
  std::vector<size_t> partners_;     // of each opening bracket
  std::deque<Declaration> methods_;  // those that launch, and are defined in their class
  std::multimap<std::string, const Declaration*, std::less<>> functions_, kernels_;
  std::map<std::string, std::vector<std::string>> fields_;  // of each struct

  Store store_;
  Scope globals_;
  std::deque<Frame> frames_;
  std::map<std::string, std::string> device_fills_;
  std::map<std::string, Lambda> lambdas_;  // by the name in Value::function
  std::vector<Value> callbacks_;           // that GLUT's loop will call
  bool is_defining_lambda_ = false;
  bool has_exited_ = false;
  bool skips_calls_ = false;  // on the side of a ?: that is not taken
  size_t steps_ = 0;
  size_t step_limit_ = 0;
  int nesting_ = 0;

  std::vector<Call> calls_;
  std::set<const Declaration*> entered_;
  std::set<size_t> launched_;  // the tokens that start them
};

}  // namespace warplens::source::host
