// A flat wire along z, 140 long, which acts as a round one of a quarter of its width in radius.
// The gap in its middle is the surface "feed".
SetFactory("OpenCASCADE");
DefineConstant[width = 2, gap = 2, on_wire = 2.5, size = 45];
e = 1e-2;
Rectangle(1) = {-width / 2, -70, 0, width, 70 - gap / 2};
Rectangle(2) = {-width / 2, gap / 2, 0, width, 70 - gap / 2};
Rectangle(3) = {-width / 2, -gap / 2, 0, width, gap};
Rotate {{1, 0, 0}, {0, 0, 0}, Pi / 2} {Surface{1:3};}
halves() = {40, 70, 160};
For i In {0:2}
  h = halves(i);
  Box(1 + i) = {-h, -h, -h - 60, 2 * h, 2 * h, 2 * h + 120};
EndFor
BooleanFragments{Volume{:}; Delete;}{Surface{1:3}; Delete;}

h = halves(0) + e; near() = Volume In BoundingBox{-h, -h, -h - 60, h, h, h + 60};
h = halves(1) + e; air() = Volume In BoundingBox{-h, -h, -h - 60, h, h, h + 60};
absorber() = Volume{:};
absorber() -= air();
feed() = Surface In BoundingBox{-width, -e, -gap / 2 - e, width, e, gap / 2 + e};
arms() = Surface In BoundingBox{-width, -e, -71, width, e, 71};
arms() -= feed();
h = halves(0) + e; huygens() = Surface In BoundingBox{-h, -h, -h - 60, h, h, h + 60};
huygens() -= {arms(), feed()};
Physical Volume("air") = air();
Physical Volume("absorber") = absorber();
Physical Surface("arms") = arms();
Physical Surface("feed") = feed();
Physical Surface("huygens") = huygens();

Mesh.MeshSizeMax = size;
// The fields change fastest at the wire, so the elements grow only gradually away from it.
Field[1] = MathEval;
Field[1].F = Sprintf("%g + 0.7 * Sqrt(x^2 + y^2 + Max(Abs(z) - 70, 0)^2)", on_wire);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.OptimizeThreshold = 0.45;
