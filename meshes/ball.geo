// The benchmark mesh: a unit ball of about 480,000 tetrahedra.  gmsh -3 ball.geo -bin
SetFactory("OpenCASCADE");
DefineConstant[algorithm = 1];
Mesh.Algorithm3D = algorithm;
Sphere(1) = {0, 0, 0, 1};
Mesh.MeshSizeMax = 0.034;
