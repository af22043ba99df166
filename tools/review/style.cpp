#include "tools/review/page.hpp"

namespace labelmesh::tools::review {

const char* const style = R"css(
:root { color-scheme: light dark; --accent: #2f6fce; --rule: #8884; font: 15px/1.45 system-ui, sans-serif; }
* { box-sizing: border-box; }
body { max-width: 1180px; margin: 0 auto; padding: 12px 16px 32px; }
header { display: flex; flex-wrap: wrap; gap: 0 20px; align-items: baseline; margin-bottom: 10px; }
h1, h2, h3, p { margin: 0 0 8px; overflow-wrap: anywhere; }
h1 { font-size: 1.1rem; }
h2 { font-size: 1.25rem; margin-bottom: 2px; }
h3 { font-size: .95rem; margin-top: 16px; }
#message { flex: 1 1 300px; min-height: 1.45em; margin: 0; }
main { display: grid; gap: 16px; grid-template-columns: minmax(0, 1fr) 350px; align-items: start; }
section, aside { border: 1px solid var(--rule); border-radius: 12px; padding: 16px; }
.faint, small { color: light-dark(#5b6470, #a4adb9); font-weight: 400; }
.warning { color: light-dark(#b3261e, #ff8a80); }
.figure { font-size: 1.6rem; }
.suggestion { display: flex; flex-wrap: wrap; gap: 2px 8px; align-items: center; font-size: 1.1rem; }
.suggestion span { margin-left: 12px; }
.buttons { display: flex; flex-wrap: wrap; gap: 8px; margin-bottom: 10px; }
button, input { font: inherit; color: inherit; min-height: 40px; max-width: 100%; padding: 4px 12px;
  border: 1px solid var(--rule); border-radius: 8px; background: #8881; overflow-wrap: anywhere; }
button { cursor: pointer; }
button:hover { background: #8883; }
button.suggested { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent); }
button.main { background: var(--accent); color: #fff; }
input { width: 11em; }
button.main kbd { border-color: #fff9; }
kbd { font: .8rem ui-monospace, monospace; padding: 1px 5px; border: 1px solid #8888; border-radius: 4px; }
canvas { display: block; width: 100%; image-rendering: pixelated; border-radius: 6px; }
canvas.large { width: 224px; max-height: 50vh; object-fit: contain; margin: 8px 0 12px; }
.gallery { display: grid; gap: 10px; grid-template-columns: repeat(auto-fill, minmax(84px, 1fr)); }
figure { margin: 0; text-align: center; overflow-wrap: anywhere; }
.scroll { overflow: auto; }
.short { max-height: 190px; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; text-align: left; vertical-align: top; border-bottom: 1px solid var(--rule); }
th small { display: block; }
td bdi, th bdi { display: inline-block; width: max-content; max-width: min(10em, 30vw); max-height: 9em; overflow: auto;
  overflow-wrap: anywhere; vertical-align: top; }
#cells tbody th { font-weight: 400; }
#cells tbody td:nth-child(2) { font-weight: 600; background: #3b7dd81c; }
aside table { font-size: .87rem; }
aside td bdi { max-width: 7em; }
aside th, aside td { padding: 3px 4px; }
.chart svg { display: block; width: 100%; height: 90px; overflow: visible; }
.chart polygon { fill: var(--accent); opacity: .18; }
.chart polyline { fill: none; stroke: var(--accent); stroke-width: 2; vector-effect: non-scaling-stroke; }
@media (max-width: 800px) { main { grid-template-columns: minmax(0, 1fr); } section, aside { padding: 12px; } }
)css";

}  // namespace labelmesh::tools::review
