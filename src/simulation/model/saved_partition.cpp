#include "simulation/model/saved_partition.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "checkpoint/state.hpp"
#include "core/text.hpp"
#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "mesh/partition/node_mapping.hpp"
#include "mesh/partition/partition.hpp"
#include "mesh/read/load_mesh.hpp"
#include "simulation/model/part_loader.hpp"
#include "simulation/model/stepping.hpp"

namespace curlew::simulation {
namespace {

constexpr int format_version = 1;
constexpr const char* version_attribute = "partition_version";

struct Part {
  std::int64_t elements = 0, shared_faces = 0, network_faces = 0;
  double cost = 0;
  std::set<int> peers;
};

std::vector<Part> parts_of(const mesh::Mesh& mesh, const std::vector<int>& owners,
                           const std::vector<int>& nodes) {
  std::vector<Part> parts(nodes.size());
  for (int element = 0; element < mesh.size(); ++element) {
    Part& part = parts[owners[element]];
    ++part.elements;
    part.cost += std::ldexp(mesh.costs[element], -mesh.level(mesh::GlobalElement{element}));
    for (const mesh::GlobalFace face : mesh.tetrahedra[element].neighbours) {
      if (!face.exists() || owners[face.element().value()] == owners[element]) continue;
      ++part.shared_faces;
      if (nodes[owners[face.element().value()]] != nodes[owners[element]]) ++part.network_faces;
      part.peers.insert(owners[face.element().value()]);
    }
  }
  return parts;
}

/// On H100s with global steps, against one that is given the whole mesh.
double efficiency_of(const std::vector<Part>& parts, const SolverSettings& solver, int ranks_per_node) {
  const ScalingModel model(device::Backend::cuda, {solver.order, solver.precision, dg::PipelineKind::fused},
                           ranks_per_node);
  double elements = 0, slowest = 0;
  for (const Part& part : parts) {
    elements += part.cost;
    slowest = std::max(
        slowest, model.stage_seconds({part.cost, static_cast<double>(part.shared_faces - part.network_faces),
                                      static_cast<double>(part.network_faces)}));
  }
  return model.stage_seconds({elements}) / (static_cast<double>(parts.size()) * slowest);
}

std::string report_on(const std::vector<Part>& parts, std::optional<double> efficiency,
                      const std::filesystem::path& file, bool as_json) {
  nlohmann::ordered_json list;
  double total = 0, highest = 0;
  std::int64_t elements = 0, faces = 0, peers = 0;
  for (const Part& part : parts) {
    list.push_back({{"tetrahedra", part.elements},
                    {"shared_faces", part.shared_faces},
                    {"peers", part.peers.size()},
                    {"network_faces", part.network_faces}});
    total += part.cost;
    highest = std::max(highest, part.cost);
    elements = std::max(elements, part.elements);
    faces = std::max(faces, part.shared_faces);
    peers = std::max<std::int64_t>(peers, std::ssize(part.peers));
  }
  const double imbalance = highest * static_cast<double>(parts.size()) / total - 1;
  nlohmann::ordered_json json{{"imbalance", imbalance}, {"parts", list}};
  if (efficiency) json["modelled_efficiency"] = *efficiency;
  if (as_json) return json.dump(2) + "\n";
  return fmt::format(
      "{}: {}, each of at most {} tetrahedra, {} shared faces and {} peers. The dearest costs {:.1f}% over "
      "the mean.{}\n",
      file.string(), counted(std::ssize(parts), "part", "parts"), elements, faces, peers, 100 * imbalance,
      efficiency ? fmt::format(" A model of H100s gives an efficiency of {:.0f}%.", 100 * *efficiency) : "");
}

bool is_partition(const std::filesystem::path& path) {
  try {
    return io::Hdf5Reader(path).attribute(version_attribute).has_value();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string save_partition(const PartitionRequest& request, const parallel::Communicator& ranks, Log& log) {
  const CaseSettings settings = load_case(request.case_file, request.overrides, ranks);
  const std::filesystem::path path =
      request.output_file.empty() ? request.case_file.stem().concat(fmt::format("_{}.h5", request.ranks))
                                  : request.output_file;
  const parallel::Communicator alone = ranks.split(ranks.rank());
  std::string report;
  ranks.on_root([&] {
    if (!settings.mesh) {
      throw InputError(Origin{request.case_file.string()}, "it has no [mesh] to partition.");
    }
    if (std::filesystem::exists(path) && !is_partition(path)) {
      throw InputError(Origin{"--out " + path.string()},
                       "this exists, and is no partition. Choose another name.");
    }
    io::check_writable(std::filesystem::absolute(path).parent_path());
    mesh::Mesh mesh = load_whole_mesh(settings, log);
    mesh::MeshFingerprint fingerprint(mesh);
    fit_to_case(settings, mesh, log);
    // A partition is often made on a node without a GPU, for a run on GPUs.
    plan_time_levels(settings,
                     settings.solver.backend.value.value_or(device::built_with_cuda ? device::Backend::cuda
                                                                                    : device::Backend::cpu),
                     request.ranks, mesh, log);
    std::vector<int> nodes(request.ranks);
    for (int rank = 0; rank < request.ranks; ++rank) nodes[rank] = rank / request.ranks_per_node;
    const std::vector<int> owners = mapped_to_nodes(partition(mesh, request.ranks), mesh, nodes);

    io::Hdf5Writer::write_file(path, alone, [&](io::Hdf5Writer& file) {
      file.write_attribute(version_attribute, format_version);
      file.write_attribute("ranks", request.ranks);
      checkpoint::State(file, alone).common("mesh", fingerprint);
      file.write_column<std::int64_t>("owners", std::vector<std::int64_t>(owners.begin(), owners.end()));
    });
    const std::vector<Part> parts = parts_of(mesh, owners, nodes);
    std::optional<double> efficiency;
    if (mesh.outline.level_count() == 1) {
      efficiency = efficiency_of(parts, settings.solver, request.ranks_per_node);
    }
    report = report_on(parts, efficiency, path, request.as_json);
  });
  return report;
}

void use_saved_partition(const io::InputFile& file, const mesh::MeshFingerprint& fingerprint, int ranks,
                         const parallel::Communicator& alone, mesh::Mesh& mesh, Log& log) {
  if (!io::Descriptor(file.path, O_RDONLY).is_open()) io::throw_read_error(file.path, file.origin, errno);
  std::int64_t parts = 0;
  std::vector<std::int64_t> owners;
  try {
    const io::Hdf5Reader reader(file.path);
    if (reader.attribute(version_attribute) != format_version) {
      throw Error("it is no partition that this release reads");
    }
    reader.verify(alone);
    mesh::MeshFingerprint earlier{};
    checkpoint::State(reader, alone).common("mesh", earlier);
    if (const auto change = fingerprint.change_from(earlier)) throw Error(*change);
    parts = reader.attribute("ranks").value_or(0);
    owners = reader.read<std::int64_t>("owners");
    if (std::ssize(owners) != mesh.size() ||
        std::ranges::any_of(owners, [&](std::int64_t owner) { return owner < 0 || owner >= parts; })) {
      throw Error("it does not give each element a rank");
    }
  } catch (const Error& error) {
    throw InputError(file.origin,
                     fmt::format("this partition cannot serve: {}. Make it again with \"curlew partition\".",
                                 error.what()));
  }

  const auto is_broken = [&](const auto& pair) { return owners[pair[0].value()] != owners[pair[1].value()]; };
  if (parts != ranks) {
    log.warn(fmt::format("{}: it is for {}, not {}, so the mesh is partitioned anew.", file.origin.text,
                         counted(parts, "rank", "ranks"), ranks));
  } else if (std::ranges::any_of(mesh.partition_constraints, is_broken)) {
    log.warn(
        file.origin.text +
        ": it cuts a port or a surface that this case needs on one rank, so the mesh is partitioned anew.");
  } else {
    mesh.owners.assign(owners.begin(), owners.end());
    log.info("partition: from " + file.path.string());
  }
}

}  // namespace curlew::simulation
