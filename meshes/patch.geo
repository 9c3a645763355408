// The microstrip patch of Sheen, Ali, Abouzahra and Kong (1990), in mm, on a finite board in free space.
SetFactory("OpenCASCADE");
DefineConstant[height = 0.794, at_edges = 0.4, in_air = 6];
width = 12.45; length = 16; feed_x = 2.09; feed_width = 2.46; feed_length = 8; margin = 6;

x0 = -margin; x1 = width + margin; y0 = -feed_length - 3; y1 = length + margin;
Box(1) = {x0, y0, 0, x1 - x0, y1 - y0, height};
gaps() = {4, 9, 21};  // from the board to the far-field surface, to the PML, and to the PML's end
For i In {0:2}
  g = gaps(i);
  Box(i + 2) = {x0 - g, y0 - g, -g, x1 - x0 + 2 * g, y1 - y0 + 2 * g, height + 2 * g};
EndFor
Rectangle(101) = {0, 0, height, width, length};
Rectangle(102) = {feed_x, -feed_length, height, feed_width, feed_length};
BooleanUnion(103) = {Surface{101}; Delete;}{Surface{102}; Delete;};
Rectangle(104) = {feed_x, -feed_length, 0, feed_width, height};  // the port, stood up from the ground to the line
Rotate{{1, 0, 0}, {0, -feed_length, 0}, Pi / 2}{Surface{104};}
BooleanFragments{Volume{:}; Surface{103, 104}; Delete;}{}

e = 1e-3;
g = e;           board() = Volume In BoundingBox{x0 - g, y0 - g, -g, x1 + g, y1 + g, height + g};
g = gaps(0) + e; near() = Volume In BoundingBox{x0 - g, y0 - g, -g, x1 + g, y1 + g, height + g};
g = gaps(1) + e; open() = Volume In BoundingBox{x0 - g, y0 - g, -g, x1 + g, y1 + g, height + g};
air() = open();
air() -= board();
absorber() = Volume{:};
absorber() -= open();
Physical Volume("board") = board();
Physical Volume("air") = air();
Physical Volume("absorber") = absorber();

patch() = Surface In BoundingBox{-e, -feed_length - e, height - e, width + e, length + e, height + e};
Physical Surface("patch") = patch();
Physical Surface("ground") = Surface In BoundingBox{x0 - e, y0 - e, -e, x1 + e, y1 + e, e};
Physical Surface("port") = Surface In BoundingBox{x0, -feed_length - e, -e, x1, -feed_length + e, height + e};
Physical Surface("around") = Abs(CombinedBoundary{Volume{near()};});

// The fields are singular at the edges of the metal, so the elements shrink towards those.
Field[1] = Distance;
Field[1].CurvesList = {Abs(CombinedBoundary{Surface{patch()};})};
Field[1].NumPointsPerCurve = 400;
Field[2] = MathEval;
Field[2].F = Sprintf("Min(%g, %g + 0.8 * F1)", in_air, at_edges);
Background Field = 2;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.OptimizeThreshold = 0.45;
