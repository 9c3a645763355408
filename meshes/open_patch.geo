// The patch of examples/patch.geo, in mm, in a plain box of air whose walls are to absorb.
SetFactory("OpenCASCADE");
DefineConstant[at_edges = 2.8, in_air = 12, gap = 12];
height = 0.794; width = 12.45; length = 16; feed_x = 2.09; feed_width = 2.46; feed_length = 8; margin = 6;

x0 = -margin; x1 = width + margin; y0 = -feed_length - 3; y1 = length + margin;
Box(1) = {x0, y0, 0, x1 - x0, y1 - y0, height};
Box(2) = {x0 - gap, y0 - gap, -gap, x1 - x0 + 2 * gap, y1 - y0 + 2 * gap, height + 2 * gap};
Rectangle(101) = {0, 0, height, width, length};
Rectangle(102) = {feed_x, -feed_length, height, feed_width, feed_length};
BooleanUnion(103) = {Surface{101}; Delete;}{Surface{102}; Delete;};
Rectangle(104) = {feed_x, -feed_length, 0, feed_width, height};
Rotate{{1, 0, 0}, {0, -feed_length, 0}, Pi / 2}{Surface{104};}
BooleanFragments{Volume{:}; Surface{103, 104}; Delete;}{}

e = 1e-3;
board() = Volume In BoundingBox{x0 - e, y0 - e, -e, x1 + e, y1 + e, height + e};
air() = Volume{:};
air() -= board();
Physical Volume("board") = board();
Physical Volume("air") = air();

patch() = Surface In BoundingBox{-e, -feed_length - e, height - e, width + e, length + e, height + e};
Physical Surface("patch") = patch();
Physical Surface("ground") = Surface In BoundingBox{x0 - e, y0 - e, -e, x1 + e, y1 + e, e};
Physical Surface("port") = Surface In BoundingBox{x0, -feed_length - e, -e, x1, -feed_length + e, height + e};
Physical Surface("outside") = Abs(CombinedBoundary{Volume{:};});

Field[1] = Distance;
Field[1].CurvesList = {Abs(CombinedBoundary{Surface{patch()};})};
Field[1].NumPointsPerCurve = 400;
Field[2] = MathEval;
Field[2].F = Sprintf("Min(%g, %g + 0.8 * F1)", in_air, at_edges);
Background Field = 2;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.OptimizeThreshold = 0.45;
