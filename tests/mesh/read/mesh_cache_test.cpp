// A model is meshed again whenever its mesh would differ.
#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "mesh/read/gmsh_program.hpp"
#include "mesh/read/load_mesh.hpp"
#include "support/environment.hpp"
#include "support/meshes.hpp"

namespace curlew::test {
namespace {

using testing::Contains;

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
class MeshCache : public testing::Test {
 protected:
  void SetUp() override {
    set("XDG_CACHE_HOME", folder / "cache");
    set("GMSH_HOME", folder / "");
    folder.write("model.geo",
                 "SetFactory('OpenCASCADE'); Include 'parts.inc';\nBox(1) = {0, 0, 0, a, 1, 1};\n");
    folder.write("parts.inc", "Mesh.MeshSizeFromPoints = 0; Include 'size.txt';\n");
    folder.write("size.txt", "a = 1;\n");
  }
  void TearDown() override {
    for (const auto& [name, value] : before_) {
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
  }

  static std::optional<std::string> get(const std::string& name) {
    const char* const value = std::getenv(name.c_str());
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  }
  void set(const std::string& name, const std::string& value) {
    before_.try_emplace(name, get(name));
    setenv(name.c_str(), value.c_str(), 1);
  }
  // NOLINTEND(concurrency-mt-unsafe)

  Mesh meshed() {
    std::ostringstream stream;
    Log log(stream, false);
    Mesh mesh = load_mesh({MeshFile{folder / "model.geo"}, {}}, log);
    was_cached = stream.str().find("is unchanged") != std::string::npos;
    return mesh;
  }

  ScratchFolder folder;
  bool was_cached = false;

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

TEST_F(MeshCache, FollowsIncludesOfAnyName) {
  meshed();
  EXPECT_NEAR(volume_of(meshed()), 1, 1e-12);
  EXPECT_TRUE(was_cached);
  folder.write("size.txt", "a = 2;\n");
  EXPECT_NEAR(volume_of(meshed()), 2, 1e-12);
  EXPECT_THAT(files_read_for(folder / "model.geo", {}), Contains(fs::canonical(folder / "size.txt")));
}

TEST_F(MeshCache, FollowsFilesOfOptions) {
  int elements = meshed().size();
  for (double size = 0.4; const char* const name : {".gmsh-options", "model.geo.opt"}) {
    folder.write(name, fmt::format("Mesh.MeshSizeMax = {};\n", size));
    const int next = meshed().size();
    EXPECT_NE(next, elements) << name;
    elements = next;
    size /= 2;
  }
}

TEST_F(MeshCache, FollowsANameThatAnIncludedScriptComputes) {
  folder.write("size.txt", "name = StrCat('len', 'gth');\n");
  folder.write("parts.inc", "Include 'size.txt';\nInclude Str(name);\n");
  for (const int length : {2, 3}) {
    folder.write("length", fmt::format("a = {};\n", length));
    EXPECT_NEAR(volume_of(meshed()), length, 1e-12);
  }
  EXPECT_THAT(files_read_for(folder / "model.geo", {}), Contains(fs::canonical(folder / "length")));
}

TEST_F(MeshCache, FollowsGmshsVersion) {
  meshed();
  const std::string path = get("PATH").value();
  fs::permissions(
      folder.write(
          "gmsh",
          fmt::format("#!/bin/sh\n[ \"$1\" = -version ] && exec echo 99.0\nPATH='{}' exec gmsh \"$@\"\n",
                      path)),
      fs::perms::owner_all);
  set("PATH", (folder / "").string() + ":" + path);
  meshed();
  EXPECT_FALSE(was_cached);
  set("PATH", folder / "cache");
  meshed();
  EXPECT_TRUE(was_cached) << "a node without gmsh takes what is there";
}

}  // namespace
}  // namespace curlew::test
