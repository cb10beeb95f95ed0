#include "frontend/fingerprint.h"

#include "frontend/byte_writer.h"

#include <llvm/Support/BLAKE3.h>

namespace partypes::frontend {
namespace {

/// Numbers variables, functions and labels in the order of their first use, which no edit to other code disturbs.
class FingerprintWriter : public ByteWriter<FingerprintWriter> {
public:
  explicit FingerprintWriter(const ir::Program& program) : program_(program) {}

  std::vector<Location> places;

  void write_program() {
    const auto& [variables, functions, entry, initialise, mpi, size, size_conditions, suppressions, protocol] =
        program_;
    write(ir::FunctionAddress{entry});
    write(ir::FunctionAddress{initialise});
    write(mpi);
    write(size);
    write(size_conditions);
    write(protocol);
    for (std::size_t next = 0; next < pending_.size(); ++next) { // Writing one may add others.
      labels_.clear();
      write(functions[pending_[next]]);
    }
  }

  void write_own(const Location* place) {
    places.push_back(*place);
    for (const ir::Suppression& suppression : program_.suppressions)
      if (covers(suppression.statement, *place)) write(suppression.code);
    write(std::string());
  }
  /// The ids of labels and functions have the same type, and are all taken below.
  void write_own(const ir::VariableId* variable) {
    if (is_first(*variable, variables_)) write(program_.variables[*variable]);
  }
  void write_own(const ir::FunctionAddress* address) {
    if (is_first(address->function, functions_)) pending_.push_back(address->function);
  }
  void write_own(const ir::Leave* leave) { is_first(leave->label, labels_); }
  void write_own(const ir::Block* block) { write_labelled(*block); }
  void write_own(const ir::Loop* loop) { write_labelled(*loop); }

private:
  template <class Labelled> void write_labelled(const Labelled& statement) {
    const auto& [label, body] = statement;
    is_first(label, labels_);
    write(body);
  }

  const ir::Program& program_;
  Numbers<std::uint32_t> variables_, functions_, labels_;
  std::vector<ir::FunctionId> pending_;
};

} // namespace

Fingerprint fingerprint_of(const ir::Program& program, std::string_view context) {
  FingerprintWriter writer(program);
  writer.write(std::string(context));
  writer.write_program();
  llvm::BLAKE3 hasher;
  hasher.update(writer.bytes);
  return {hasher.final(), std::move(writer.places)};
}

} // namespace partypes::frontend
