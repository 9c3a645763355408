// A dipole of square bar along z, 130 mm long, with a gap in its middle. The gap's sides are the surface "feed".
SetFactory("OpenCASCADE");
length = 130; side = 10; gap = 10;

Box(1) = {-side / 2, -side / 2, -length / 2, side, side, (length - gap) / 2};
Box(2) = {-side / 2, -side / 2, gap / 2, side, side, (length - gap) / 2};
Box(3) = {-side / 2, -side / 2, -gap / 2, side, side, gap};
reach() = {45, 80, 170};  // half-widths of the far-field surface, the air and the PML
For i In {0:2}
  r = reach(i);
  Box(4 + i) = {-r, -r, -r - 60, 2 * r, 2 * r, 2 * r + 120};
EndFor
BooleanFragments{Volume{:}; Delete;}{}

r = reach(0) + 1; near() = Volume In BoundingBox{-r, -r, -r - 60, r, r, r + 60};
r = reach(1) + 1; air() = Volume In BoundingBox{-r, -r, -r - 60, r, r, r + 60};
absorber() = Volume{:};
absorber() -= air();
air() -= {1, 2};
feed() = Abs(Boundary{Volume{3};});
feed() -= Abs(Boundary{Volume{1, 2};});
around() = Abs(CombinedBoundary{Volume{near()};});
MeshSize{PointsOf{Volume{1, 2};}} = 16;
Delete {Volume{1, 2};}  // their faces become outer faces, which are metal

Physical Volume("air") = air();
Physical Volume("absorber") = absorber();
Physical Surface("feed") = feed();
Physical Surface("around") = around();

Mesh.MeshSizeMax = 75;
Mesh.OptimizeThreshold = 0.45;
