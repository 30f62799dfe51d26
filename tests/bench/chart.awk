# Draws rate against input size from the size group's measurements, on logarithmic axes:
#     awk -f chart.awk bench.tsv >rate.svg
BEGIN {
    FS = "\t"
    left = 60; right = 590; top = 40; bottom = 340
    count = split("vkgrep-auto vkgrep-gpu vkgrep-cpu peer", series, " ")
    split("vkgrep|--backend=gpu|--backend=cpu|fastest peer", labels, "|")
    split("#0072b2 #009e73 #e69f00 #666666", colours, " ")
    split("none 6,4 2,3 none", dashes, " ")
    split("1 MiB|8 MiB|64 MiB|512 MiB|4 GiB|32 GiB", sizes, "|")
    split("0.001 0.01 0.1 1 10 100", rates, " ")
}

function x(bytes) {
    return left + (right - left) * (log(bytes) / log(2) - 20) / 15
}

function y(rate) {
    return bottom - (bottom - top) * (log(rate) / log(10) + 3) / 5
}

function text(at_x, at_y, anchor, colour, words) {
    printf "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\" fill=\"%s\">%s</text>\n",
        at_x, at_y, anchor, colour, words
}

function draw_axes(    i, at) {
    for (i = 1; i <= 6; i++) {
        at = x(2 ^ (17 + 3 * i))
        printf "<path d=\"M%.0f %dV%dM%d %.0fH%d\" stroke=\"#ddd\"/>\n",
            at, top, bottom, left, y(rates[i] + 0), right
        text(at, bottom + 20, "middle", "#333", sizes[i])
        text(left - 8, y(rates[i] + 0) + 4, "end", "#333", rates[i])
    }
    text(left, top - 16, "start", "#333", "GB/s by input size: 1,000 words in a log, whole process")
}

function draw_series(i,    j, points, key) {
    for (j = 1; j <= size_count; j++) {
        if ((key = series[i] SUBSEP order[j]) in best) {
            points = points sprintf("%.1f,%.1f ", x(order[j]), y(best[key]))
            printf "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n",
                x(order[j]), y(best[key]), colours[i]
        }
    }
    if (points == "")
        return
    printf "<g fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\">", colours[i], dashes[i]
    printf "<polyline points=\"%s\"/><path d=\"M%d %dh24\"/></g>\n", points, right + 14, top + 22 * i
    text(right + 44, top + 22 * i + 4, "start", "#333", labels[i])
}

$1 ~ /^size-/ && $5 >= 2 ^ 20 && $10 == "same" {
    if (!($5 in seen))
        order[++size_count] = seen[$5] = $5
    key = ($4 ~ /^vkgrep/ ? $4 : "peer") SUBSEP $5
    if (!(key in best) || $5 / $6 / 1e3 > best[key])
        best[key] = $5 / $6 / 1e3
}

END {
    if (!size_count) {
        print "chart.awk: no cell of the size group was measured" >"/dev/stderr"
        exit 2
    }
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 750 375\" font-family=\"sans-serif\" font-size=\"13\">"
    print "<rect width=\"750\" height=\"375\" fill=\"white\"/>"
    draw_axes()
    for (i = 1; i <= count; i++)
        draw_series(i)
    print "</svg>"
}
