// The benchmark mesh for local steps: a unit ball of a million tetrahedra, which shrink 28 times towards its centre.
SetFactory("OpenCASCADE");
DefineConstant[radius = 1];
Sphere(1) = {0, 0, 0, radius};
Point(100) = {0, 0, 0};
Point{100} In Volume{1};
Field[1] = MathEval;
Field[1].F = "Min(0.0275, 0.001 + 0.12 * Sqrt(x^2 + y^2 + z^2))";
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
