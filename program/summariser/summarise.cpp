// Statements, inlined calls, and the run from the program's entry.

#include "program/summariser/summarise.h"

#include "program/summariser/expressions.h"
#include "program/summariser/layouts.h"
#include "program/summariser/library.h"
#include "program/summariser/loops.h"
#include "program/summariser/mpi/model.h"
#include "program/summariser/routine.h"
#include "support/overloaded.h"

#include <climits>

namespace partypes::summariser {
namespace {

using Destination = Machine::Destination;
using Reason = skeleton::Fact::Reason;

constexpr std::size_t max_call_depth = 12000, max_recursive_calls = 32;

/// The outermost call of a function that is under way.
struct Activation {
  Term guard;
  std::size_t recursive_calls = 0;
};

void for_each_variable(const ir::Function& function, const std::function<void(ir::VariableId)>& visit) {
  std::ranges::for_each(function.parameters, visit);
  std::ranges::for_each(function.locals, visit);
}

class Interpreter {
public:
  Interpreter(const ir::Program& program, logic::Solver& solver, const Budget& budget)
      : program_(program), m_(program, solver, budget), effects_(program), library_(m_, effects_), mpi_(m_),
        loops_(m_, [this](const ir::Body& body) { run(body); }), outermost_(program.functions.size()) {}

  skeleton::Skeleton summarise(int least_size) {
    m_.ranges.restrict(m_.symbols.size, {least_size, INT_MAX});
    m_.place.function = &program_.functions[program_.entry];
    try {
      run_program();
    } catch (const OutOfWork&) {
      m_.skeleton.gaps.push_back({.severity = Severity::warning,
                                  .code = Code::unproved,
                                  .message = "the program is too large to follow in one piece",
                                  .location = program_.functions[program_.entry].location,
                                  .help = "check its routines one at a time with --entry"});
    }
    m_.world->pace.finish();
    mpi_.finish();
    list_origins();
    return std::move(m_.skeleton);
  }

private:
  /// A value with no closed form is also traced to the first of its causes that differs between ranks.
  void list_origins() {
    std::unordered_map<std::uint32_t, const Note*> notes;
    for (const auto& [symbol, note] : m_.world->origins) {
      notes.try_emplace(symbol.id(), &note);
      const std::vector<Term>& causes = std::as_const(m_.symbols).traits(symbol).causes;
      const auto first = std::ranges::find_if(causes, [&](Term cause) { return notes.contains(cause.symbol().id()); });
      if (first != causes.end()) m_.skeleton.origins.push_back({symbol, *notes.at(first->symbol().id())});
      m_.skeleton.origins.push_back({symbol, note});
    }
  }

  void run_program() {
    const ir::Function& entry = program_.functions[program_.entry];
    m_.set(program_.size_variable, m_.symbols.size);
    for (const ir::SizeCondition& condition : program_.size_conditions)
      m_.skeleton.sizes = m_.skeleton.sizes && evaluate_condition(m_, condition.condition);
    m_.learn(m_.skeleton.sizes);
    initialise_globals();
    const ir::Statement closing{.location = entry.location};
    m_.place.statement = &closing;
    const std::vector<Term> arguments =
        entry.name == "main" ? main_arguments() : enter_routine(m_, mpi_, entry, effects_.of(program_.entry));
    const Excursion excursion(m_);
    m_.enter(program_.entry);
    activate(entry);
    bind_parameters(entry, arguments);
    run(*entry.body);
    if (m_.state.is_live) return_from(number(0));
  }

  /// What the initialisers leave becomes the objects' initial content, which keeps states small.
  void initialise_globals() {
    const ir::Function& initialise = program_.functions[program_.initialise];
    if (initialise.body) inline_call(initialise, {});
    for (const auto [id, layer, none] : std::exchange(m_.state.memory, {}).differences_from({}))
      m_.memory[id].initial = layer;
  }

  std::vector<Term> main_arguments() {
    const auto [argc, argv] = library_.command_line();
    return {argc, argv};
  }

  void run(const ir::Body& body) {
    const ir::Statement* outer = m_.place.statement;
    for (const ir::Statement& statement : body) {
      if (!m_.state.is_live) break;
      m_.place.statement = &statement;
      m_.spend(1);
      std::visit([this](const auto& node) { execute(node); }, statement.node);
    }
    m_.place.statement = outer;
  }

  Term value_of(const ir::Expr& expression) { return evaluate(m_, expression); }

  void execute(const ir::Declare& node) {
    if (program_.variables[node.variable].storage == ir::Variable::Storage::value)
      return m_.set(node.variable, m_.describe(node.variable).unset);
    const ObjectId id = m_.object_of(node.variable);
    if (node.bytes) m_.memory[id].bytes = unwrapped(value_of(node.bytes), 64);
    m_.touch(m_.memory[id].base, {}, Access::write);
    m_.update({.object = id, .guard = truth(true)}, m_.indeterminate(id));
  }
  void execute(const ir::Assign& node) { assign(node.variable, value_of(node.value)); }

  void assign(ir::VariableId variable, Term value) {
    m_.set(variable, value);
    if (const std::string& name = program_.variables[variable].name; !name.empty())
      m_.name_after(value, [&] { return name; });
  }

  void execute(const ir::Store& node) {
    const Term address = value_of(node.address);
    m_.store(address, node.value->type, value_of(node.value));
  }
  void execute(const ir::Copy& node) {
    const Term to = value_of(node.to);
    m_.copy(to, value_of(node.from), number(node.bytes));
  }
  void execute(const ir::Clear& node) {
    const Term address = value_of(node.address);
    m_.touch(address, {number(0), number(node.bytes)}, Access::write);
    m_.write(address, number(node.bytes), m_.memory.filled(number(0)));
  }
  void execute(const ir::Touch& node) {
    m_.touch(value_of(node.address), {number(0), number(node.bytes)}, Access::read);
  }
  void execute(const ir::If& node) {
    m_.branch(evaluate_condition(m_, node.condition), [&] { run(node.then); }, [&] { run(node.otherwise); });
  }
  void execute(const ir::Block& node) {
    const Machine::Mark start = m_.mark();
    run(node.body);
    m_.join(start, Destination{Destination::Kind::label, node.label});
  }
  void execute(const ir::Loop& node) {
    Pace& pace = m_.world->pace;
    if (const Effects& effects = effects_.of(node);
        !effects.needs_inlining && !pace.follows(m_.location(), effects, m_.place.is_emitting))
      return library_.run_summarised(effects);
    pace.follow(m_.location(), m_.place.is_emitting, [&] { loops_.run(node); });
  }

  void execute(const ir::Leave& node) { m_.leave({Destination::Kind::label, node.label}); }
  void execute(const ir::Return& node) { return_from(node.value ? value_of(node.value) : Term()); }
  void execute(const ir::Assume& node) {
    m_.assume((node.is_ensures ? "ensures " : "assume ") + node.text + " (" + file_and_line(m_.location()) + ')');
    m_.fact(evaluate_condition(m_, node.condition), Reason::annotation);
  }
  void execute(const ir::AssumeUniform& node) {
    const ir::Scalar type = node.value->type;
    if (is_pointer(type)) return;
    m_.assume("uniform " + node.text + " (" + file_and_line(m_.location()) + ')');
    const Term own = value_of(node.value);
    const auto* read = std::get_if<ir::Read>(&node.value->node);
    const auto* load = std::get_if<ir::Load>(&node.value->node);
    const std::vector<Target> places = load != nullptr ? m_.targets(value_of(load->address)) : std::vector<Target>{};
    const std::string name = places.size() == 1 && places[0].has_object()
                                 ? name_at(m_.memory[places[0].object], places[0].offset)
                                 : node.text;
    const Term common = m_.own_symbol(name + "#uniform", m_.place.counters.size(),
                                      {Traits::Source::input, range_of(type)})(m_.place.counters);
    m_.emit(skeleton::Fact{eq(own, common), Reason::annotation});
    if (read != nullptr) m_.set(read->variable, common);
    if (load != nullptr) m_.store(value_of(load->address), type, common);
  }
  void execute(const ir::BindVal& node) {
    m_.emit(skeleton::Binding{node.name, m_.tidy(value_of(node.value)), node.is_implicit});
  }
  void execute(const ir::Unmodelled& node) {
    m_.gap(node.what + " is not modelled", "move it into a function whose file is left out of the check");
  }

  void execute(const ir::Call& node) {
    const Term callee = value_of(node.callee);
    std::vector<Term> arguments;
    for (const ir::Argument& argument : node.arguments)
      arguments.push_back(value_of(argument.value));
    std::vector<Target> targets = m_.targets(callee);
    std::erase_if(targets, [&](const Target& target) {
      return target.kind == Target::Kind::constant || (target.has_object() && !m_.memory[target.object].function);
    });
    if (targets.empty()) targets.push_back({Target::Kind::wild});
    if (targets.size() > 1) m_.tally.table_indices.push_back(callee);
    dispatch(node, targets, arguments);
  }

  void dispatch(const ir::Call& node, std::span<const Target> targets, const std::vector<Term>& arguments) {
    const auto call_first = [&] {
      Term result;
      if (targets[0].has_object())
        result = call({node, program_.functions[*m_.memory[targets[0].object].function], arguments});
      else
        m_.gap("cannot tell which function this pointer calls", "call the function by name");
      if (node.result && m_.state.is_live) set_result(node, result);
    };
    if (targets.size() == 1) return call_first();
    m_.branch(targets[0].guard, call_first, [&] { dispatch(node, targets.subspan(1), arguments); });
  }

  void set_result(const ir::Call& node, Term result) {
    assign(*node.result, result.is_null() ? m_.unknown(program_.variables[*node.result].layout->scalar) : result);
    if (!node.result_pointee || result.is_null()) return;
    for (const Target& target : m_.targets(result))
      if (target.has_object() && m_.memory[target.object].is_heap && !m_.memory[target.object].layout &&
          target.offset.as_constant() == 0)
        m_.memory[target.object].layout = node.result_pointee;
  }

  Term call(const Invocation& invocation) {
    const ir::Function& callee = invocation.callee;
    const ir::FunctionId id = m_.id_of(callee);
    const Excursion excursion(m_);
    m_.enter(id);
    if (callee.body) return call_defined(invocation, effects_.of(id));
    if (callee.mpi != nullptr) return mpi_.call(invocation);
    const libc::Function* row = libc::find_function(callee.name);
    if (row == nullptr) return library_.call_bodiless(invocation);
    if (row->meaning != libc::Meaning::exit || invocation.arguments.empty()) return library_.call(invocation, *row);
    mpi_.end_process(invocation.arguments[0]);
    return {};
  }

  Term call_defined(const Invocation& invocation, const Effects& effects) {
    const ir::Function& callee = invocation.callee;
    Pace& pace = m_.world->pace;
    if (!pace.follows(callee.location, effects, m_.place.is_emitting)) {
      if (effects.needs_inlining) skip('`' + callee.name + '`');
      return library_.call_summarised(invocation, effects);
    }
    if (m_.place.depth >= max_call_depth) {
      m_.gap("calls are nested more than the limit of " + std::to_string(max_call_depth) + " deep",
             "check the inner routines with --entry");
      return library_.call_summarised(invocation, effects);
    }
    if (!may_inline(callee)) {
      if (effects.needs_inlining)
        m_.gap('`' + callee.name + "` calls itself to a depth that is not constant, and calls MPI or through pointers",
               "write the recursion as a loop");
      return library_.call_summarised(invocation, effects);
    }
    for (std::size_t i = callee.parameters.size(); i < invocation.arguments.size(); ++i)
      if (is_pointer(invocation.call.arguments[i].value->type))
        m_.memory.lose(m_.symbols.pointees_of(invocation.arguments[i]));
    m_.descend();
    Term result;
    pace.follow(callee.location, m_.place.is_emitting, [&] { result = inline_call(callee, invocation.arguments); });
    return result;
  }

  void skip(const std::string& what) {
    ++m_.tally.steps;
    ++m_.tally.communication;
    m_.gap("the program is too large to follow " + what + " in full here",
           "check its routines one at a time with --entry");
  }

  /// A recursion is followed only while constants decide that it goes on.
  bool may_inline(const ir::Function& callee) {
    if (m_.activations[m_.id_of(callee)] == 0) return true;
    Activation& outermost = outermost_[m_.id_of(callee)];
    return outermost.guard == m_.state.guard && outermost.recursive_calls++ < max_recursive_calls;
  }

  void activate(const ir::Function& function) {
    m_.place.function = &function;
    if (m_.activations[m_.id_of(function)]++ == 0) outermost_[m_.id_of(function)] = {m_.state.guard};
  }

  void bind_parameters(const ir::Function& function, const std::vector<Term>& arguments) {
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
      const ir::VariableId id = function.parameters[i];
      const ir::Scalar type = program_.variables[id].layout->scalar;
      const Term value = i < arguments.size() ? arguments[i] : m_.unknown(type);
      if (program_.variables[id].storage == ir::Variable::Storage::value)
        m_.set(id, value);
      else
        m_.store(m_.memory[m_.object_of(id)].base, type, value);
    }
  }

  Term inline_call(const ir::Function& function, const std::vector<Term>& arguments) {
    const Excursion excursion(m_);
    const Machine::Mark start = m_.mark();
    const SharedMap<Term> callers = m_.state.variables;
    activate(function);
    bind_parameters(function, arguments);
    run(*function.body);
    if (m_.state.is_live) return_from({});
    const bool is_recursive = --m_.activations[m_.id_of(function)] > 0;
    const Term result = m_.join(start, Destination{Destination::Kind::function});
    if (is_recursive) for_each_variable(function, [&](Slot slot) { m_.state.variables.set(slot, callers.get(slot)); });
    return result;
  }

  void return_from(Term value) {
    const ir::Function* function = m_.place.function;
    if (m_.place.depth == 0 && function == &program_.functions[program_.entry])
      return function->name == "main" ? mpi_.end_process(value.is_null() ? number(0) : value) : mpi_.end_routine();
    for_each_variable(*function, [&](ir::VariableId variable) { m_.discard(variable); });
    m_.leave({Destination::Kind::function},
             value.is_null() && function->result ? m_.unknown(*function->result) : value);
  }

  const ir::Program& program_;
  Machine m_;
  EffectTable effects_;
  Library library_;
  MpiModel mpi_;
  Loops loops_;
  std::vector<Activation> outermost_;
};

} // namespace
} // namespace partypes::summariser

partypes::skeleton::Skeleton partypes::summarise(const ir::Program& program, logic::Solver& solver,
                                                 const Budget& budget, int least_size) {
  return summariser::Interpreter(program, solver, budget).summarise(least_size);
}
