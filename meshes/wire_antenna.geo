// A round wire along z, 140 long, with a gap in its middle. The gap's side is the surface "feed".
SetFactory("OpenCASCADE");
DefineConstant[radius = 1, gap = 3, size = 45];
arm = 70 - gap / 2;
Cylinder(1) = {0, 0, -70, 0, 0, arm, radius};
Cylinder(2) = {0, 0, gap / 2, 0, 0, arm, radius};
Cylinder(3) = {0, 0, -gap / 2, 0, 0, gap, radius};
halves() = {45, 80, 170};
For i In {0:2}
  h = halves(i);
  Box(4 + i) = {-h, -h, -h - 60, 2 * h, 2 * h, 2 * h + 120};
EndFor
BooleanFragments{Volume{:}; Delete;}{}

h = halves(0) + 1; near() = Volume In BoundingBox{-h, -h, -h - 60, h, h, h + 60};
h = halves(1) + 1; air() = Volume In BoundingBox{-h, -h, -h - 60, h, h, h + 60};
absorber() = Volume{:};
absorber() -= air();
air() -= {1, 2};
feed() = Abs(Boundary{Volume{3};});
feed() -= Abs(Boundary{Volume{1, 2};});
huygens() = Abs(CombinedBoundary{Volume{near()};});
on_wire() = PointsOf{Volume{1, 2};};
Delete {Volume{1, 2};}  // their faces become outer ones, and so metal
Physical Volume("air") = air();
Physical Volume("absorber") = absorber();
Physical Surface("feed") = feed();
Physical Surface("huygens") = huygens();

Mesh.MeshSizeMax = size;
MeshSize{on_wire()} = 1.3 * radius;
Mesh.OptimizeThreshold = 0.45;
