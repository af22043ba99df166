#include "tools/review/page.hpp"

namespace labelmesh::tools::review {

const char* const frame_template = R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<title>labelmesh review: {{site}}</title>
<link rel=icon href="data:,">
<link rel=stylesheet href="review.css?token={{token}}">
<script defer src="review.js?token={{token}}"></script>
<header><h1>Review at <bdi>{{site}}</bdi></h1><p id=message role=status></header>
<main><section id=question><noscript>This page needs JavaScript.</noscript></section><aside id=progress></aside></main>
</html>
)";

const char* const question_template = R"(<div id=ticket data-ticket="{{ticket}}">
{{#row}}
<h2>Row <bdi id=row>{{id}}</bdi></h2>
<p class=faint>{{reason}}
{{#picture}}<canvas class=large width={{width}} height={{height}} data-pixels="{{pixels}}" role=img
 aria-label="This row"></canvas>{{/picture}}
<p class=suggestion>{{#suggestion}}Suggested: <strong><bdi id=suggested>{{label}}</bdi></strong>
<meter value="{{probability}}"></meter> {{percent}}{{/suggestion}}{{^suggestion}}There is no suggestion.{{/suggestion}}
{{#given}}<span>Given: <strong><bdi>{{label}}</bdi></strong></span>{{/given}}
<div class=buttons id=classes>{{#classes}}{{#has_key}}<button data-action=label data-label="{{name}}" data-key="{{key}}"
{{#is_suggested}} class=suggested{{/is_suggested}}><kbd>{{key}}</kbd> <bdi>{{name}}</bdi></button>{{/has_key}}{{/classes}}</div>
{{/row}}
{{^row}}<h2>Every row has a label, or was skipped.</h2>{{/row}}
<div class=buttons>
{{#suggestion}}<button class=main data-action=label data-label="{{label}}" data-key=Enter><kbd>Enter</kbd> Accept</button>
{{/suggestion}}
{{#given}}<button data-action=label data-label="{{label}}" data-key=k><kbd>k</kbd> Keep the given label</button>{{/given}}
{{#row}}<button data-action=skip data-key=s><kbd>s</kbd> Skip</button>{{/row}}
{{#can_undo}}<button data-action=undo data-key=u><kbd>u</kbd> Undo</button>{{/can_undo}}
{{#row}}<form><label><kbd>/</kbd> <input name=label list=names autocomplete=off required
{{#regression}} inputmode=decimal placeholder="A value" aria-label="A value"{{/regression}}
{{^regression}} placeholder="Another class" aria-label="Another class"{{/regression}}></label></form>
<datalist id=names>{{#classes}}<option value="{{name}}">{{/classes}}</datalist>{{/row}}
</div>
{{#row}}
{{#picture}}{{#has_similar}}<h3>Similar labelled rows of this site</h3><div class=gallery>{{#similar}}<figure>
<canvas width={{width}} height={{height}} data-pixels="{{pixels}}" role=img aria-label="Row {{id}}"></canvas>
<figcaption><bdi>{{label}}</bdi></figcaption></figure>{{/similar}}</div>{{/has_similar}}{{/picture}}
{{^picture}}<div class=scroll><table id=cells><thead>
{{#has_similar}}<tr><td><td><th colspan=3 class=faint>Similar labelled rows of this site{{/has_similar}}
<tr><td><th>This row{{#similar}}<th><bdi>{{label}}</bdi><small><bdi>{{id}}</bdi></small>{{/similar}}<tbody>
{{#columns}}<tr><th><bdi>{{name}}</bdi>{{#cells}}<td><bdi>{{text}}</bdi>{{/cells}}
{{/columns}}</table></div>{{#hidden}}<p class=faint>Not shown: {{hidden}}.{{/hidden}}{{/picture}}
{{/row}}
</div>)";

const char* const progress_template = R"(<h2 id=answers>{{answers}}</h2>
{{#is_current}}<p class=faint id=current>The labels are up to date.{{/is_current}}
{{^is_current}}{{#is_standing}}<p id=behind>The labels will be updated when you pause.
<button data-action=update data-key=r><kbd>r</kbd> Update now</button>{{/is_standing}}
{{^is_standing}}<p class=faint>The labels change with the next run. With <code>labelmesh run --stay</code>, this page
keeps them up to date.{{/is_standing}}{{/is_current}}
{{#homeless}}<p class=warning>{{homeless}} of them are for rows that the file no longer holds.{{/homeless}}
{{#estimate}}<h3>{{#is_accuracy}}Estimated accuracy{{/is_accuracy}}{{^is_accuracy}}Estimated RMS error{{/is_accuracy}}</h3>
<p><strong class=figure id=estimate>{{value}}</strong> <span class=faint>{{interval}}, from {{basis}} at all sites</span>
{{/estimate}}
{{#chart}}<div class=chart><small>{{top}}</small><svg viewBox="0 0 100 40" preserveAspectRatio=none role=img
 aria-label="The estimate and its interval, run by run"><polygon points="{{band}}"/><polyline points="{{line}}"/></svg>
<small>{{bottom}}</small></div>{{/chart}}
{{#has_runs}}<table id=runs><tr><th>Run<th>Labels<th>Estimate<th>Changed
{{#runs}}<tr><td>{{time}}<td>{{given}}<td>{{merit}}<td>{{changed}}{{/runs}}</table>{{/has_runs}}
{{#changed}}<h3>The last run changed {{count}} here</h3>
{{#any}}<div class="scroll short"><table id=changes><tr><th>Row<th>Was<th>Is
{{#rows}}<tr><td><bdi>{{id}}</bdi><td><bdi>{{from}}</bdi><td><bdi>{{to}}</bdi>{{/rows}}</table></div>{{/any}}{{/changed}}
)";

}  // namespace labelmesh::tools::review
