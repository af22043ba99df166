#include "tools/report/html.hpp"

namespace labelmesh::tools::html {

const std::string_view style_sheet = R"(
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1b2330; --faint: #5f6b7c; --rule: #e4e7ec;
  --accent: #3b7dd8; --first: #2fa66a; --late: #f0a020; --bad: #e0485a; --none: #333b47 }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e6eaf0; --faint: #9aa5b4; --rule: #2c3440; --none: #e6eaf0 }
}
* { box-sizing: border-box; print-color-adjust: exact }
body { max-width: 1180px; margin: auto; padding: 28px 20px; background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: break-word }
header p { margin: 0; color: var(--faint) }
h1 { margin: 2px 0 18px; font-size: 25px; line-height: 1.25; letter-spacing: -.01em }
h2 { margin: 0 0 12px; font-size: 15px }
main, dl { display: grid; gap: 14px; margin: 0 0 14px }
main { grid-template-columns: repeat(2, minmax(0, 1fr)); grid-auto-flow: dense }
dl { grid-template-columns: repeat(auto-fit, minmax(145px, 1fr)) }
section, dl div { padding: 16px 18px; background: var(--card); border: 1px solid var(--rule); border-radius: 10px;
  break-inside: avoid }
dl div { padding: 12px 16px }
.wide { grid-column: 1 / -1 }
dt, dd small, .caption, .legend, th, footer, summary { color: var(--faint); font-size: 12.5px; font-weight: 400 }
dd, .figure { margin: 0; font-size: 23px; font-weight: 600 }
dd small { display: block }
.caption { margin: 12px 0 0 }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 10px 0 0 }
.key i { display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 50% }
.scroll { max-height: 440px; overflow: auto }
table { width: 100%; border-collapse: collapse }
th, td { padding: 6px 0 6px 12px; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--rule) }
th { position: sticky; top: 0; background: var(--card) }
tr :is(th, td):first-child { max-width: 170px; padding-left: 0; text-align: left; overflow: hidden; text-overflow: ellipsis }
tr:last-child td { border: 0 }
td:has(.bar) { width: 36% }
td small { color: var(--faint) }
.count { display: inline-block; min-width: 24px; padding: 2px 5px; border-radius: 4px; text-align: center;
  background: color-mix(in srgb, var(--fill, transparent) var(--share, 0%), transparent) }
td:has(.count) { padding: 3px 0 3px 3px }
.bar { display: flex; min-width: 44px; height: 11px }
.bar i { min-width: 1px }
summary { margin-top: 8px; cursor: pointer }
.plot { position: relative; margin: 14px 14px 26px 50px }
.plot.bare { margin: 6px }
.plot.lanes { margin-left: 92px }
.plot svg { display: block; width: 100%; height: 100%; overflow: visible }
.plot path { fill: none; stroke-linejoin: round; vector-effect: non-scaling-stroke }
.plot span { position: absolute; transform: translate(-50%, 50%); color: var(--faint); font-size: 11.5px; white-space: nowrap }
.plot .x { top: 100%; transform: translate(-50%, 5px) }
.plot .y { right: 100%; max-width: 92px; padding-right: 8px; transform: translateY(50%); overflow: hidden; text-overflow: ellipsis }
.plot .name { padding: 0 6px; color: var(--ink); background: var(--card); border-radius: 9px; opacity: .88; font-weight: 600 }
.plot .mark { color: var(--ink); font-size: 14px; text-shadow: 0 0 3px var(--card), 0 0 3px var(--card) }
.settings { columns: 3 280px; column-gap: 32px; margin: 0; padding: 0; list-style: none; font-size: 12.5px }
.settings li { display: flex; justify-content: space-between; gap: 12px; padding: 2px 0; break-inside: avoid;
  border-bottom: 1px solid var(--rule); overflow-wrap: anywhere }
.settings span { flex: none; color: var(--faint) }
@media (max-width: 820px) {
  body { padding: 16px 10px }
  h1 { font-size: 20px }
  main { grid-template-columns: minmax(0, 1fr) }
  main, dl { gap: 10px }
  section { padding: 14px 12px }
  th, td { padding-left: 8px; font-size: 12px }
}
)";

}  // namespace labelmesh::tools::html
