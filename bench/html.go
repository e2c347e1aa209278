package bench

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"slices"

	"github.com/go-analyze/charts"

	"sluice/internal/console"
)

//go:embed report.html
var pageTemplate string

// RenderHTML returns the report as a page that loads nothing and runs no script.
func (r *Report) RenderHTML() ([]byte, error) {
	t, err := template.New("").Funcs(template.FuncMap{"chart": renderChart, "plain": console.EscapeLine}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = t.Execute(&b, map[string]any{"Heading": r.formatHeading(), "Sections": r.buildSections()})
	return b.Bytes(), err
}

// renderChart returns a bar chart of the rows' medians as a data URL. It is
// embedded as an image, so row names cannot inject markup.
func renderChart(rows []*resultRow) (template.URL, error) {
	const width, margin, barHeight, longestName = 900, 150, 28, 36
	var names []string
	var medians []float64
	for _, row := range slices.Backward(rows) { // bars are drawn from the bottom up
		names = append(names, truncateText(console.EscapeLine(row.Name), longestName))
		medians = append(medians, row.Median)
	}
	options := charts.NewBarChartOptionWithData([][]float64{medians})
	options.Horizontal = true
	options.CategoryAxis.Labels = names
	options.CategoryAxis.LabelCount = len(names)
	options.ValueAxis[0] = charts.ValueAxisOption{Show: new(false), Min: new(0.0)}
	options.SeriesList[0].Label = charts.SeriesLabel{Show: new(true), ValueFormatter: func(v float64) string { return formatNumber(v) + " " + rows[0].Unit }}
	options.Padding = charts.NewBox(0, 0, margin, 0)
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: width,
		Height: barHeight * len(rows)})
	if err := painter.BarChart(options); err != nil {
		return "", err
	}
	svg, err := painter.Bytes()
	// The layout is for Roboto. In smaller type, a wider substitute fits too.
	svg = bytes.Replace(svg, []byte("</svg>"), []byte("<style>text{font-size:12px!important}</style></svg>"), 1)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg)), err
}
