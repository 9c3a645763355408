// The quarter with x > 0 and y > 0 of a sphere of radius 1.
// The TF/SF surface "huygens" encloses it, and a PML encloses that.
SetFactory("OpenCASCADE");
DefineConstant[on_sphere = 0.42, in_air = 0.9];
halves() = {1.5, 2.2, 3.7};

Sphere(1) = {0, 0, 0, 1, -Pi / 2, Pi / 2, Pi / 2};
For i In {0:2}
  Box(i + 2) = {0, 0, -halves(i), halves(i), halves(i), 2 * halves(i)};
EndFor
BooleanFragments{Volume{:}; Delete;}{}

h = 1.2;             sphere() = Volume In BoundingBox{-h, -h, -h, h, h, h};
h = halves(0) + 0.1; lit() = Volume In BoundingBox{-h, -h, -h, h, h, h};
h = halves(1) + 0.1; open() = Volume In BoundingBox{-h, -h, -h, h, h, h};
air() = open();
air() -= sphere();
absorber() = Volume{:};
absorber() -= open();
Physical Volume("sphere") = sphere();
Physical Volume("air") = air();
Physical Volume("absorber") = absorber();

cut_y() = Surface In BoundingBox{-9, -0.01, -9, 9, 0.01, 9};
huygens() = Abs(CombinedBoundary{Volume{lit()};});
huygens() -= {cut_y(), Surface In BoundingBox{-0.01, -9, -9, 0.01, 9, 9}};
Physical Surface("cut_y") = cut_y();
Physical Surface("huygens") = huygens();

Mesh.MeshSizeMax = 1.2 * in_air;
MeshSize{PointsOf{Volume{lit()};}} = in_air;
MeshSize{PointsOf{Volume{sphere()};}} = on_sphere;
Mesh.ElementOrder = 2;
Mesh.OptimizeThreshold = 0.45;
