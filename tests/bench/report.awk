# Turns the measurements that run writes into a Markdown table.
# Exits 1 if vkgrep failed, if its back ends disagree, or if every peer that finished disagrees.
BEGIN {
    FS = "\t"
    print "| Cell | Input | vkgrep | GB/s | CPU time | Peak MiB | gpu; cpu GB/s | Fastest peer | Ratio | Target | Output |"
    print "|---|--:|--:|--:|--:|--:|--:|---|--:|--:|---|"
}

function duration(microseconds) {
    if (microseconds < 999500)
        return sprintf("%.3g ms", microseconds / 1e3)
    return sprintf("%.3g s", microseconds / 1e6)
}

function amount(bytes,    unit) {
    for (unit = 0; bytes >= 999.5; unit++)
        bytes /= 1024
    return sprintf("%.3g %s", bytes, unit ? substr("KMGT", unit, 1) "iB" : "B")
}

function figure(number) {
    return sprintf(number >= 100 ? "%.0f" : number >= 0.001 ? "%.3g" : "%.4f", number)
}

function rate(tool) {
    return tool in wall ? figure(bytes[tool] / wall[tool] / 1e3) : "-"
}

function end_cell(    ratio, shown, met, output) {
    if (name == "")
        return
    if (fault == "" && dissent != "" && !agreed)
        fault = "differs from" dissent
    if (fault != "")
        peer = ""
    if (peer != "") {
        ratio = (bytes[own] / wall[own]) / (bytes[peer] / wall[peer])
        if (compare == "fewer")
            ratio = lines[peer] / (lines[own] ? lines[own] : 1)
        shown = (finished ? "" : ">") figure(ratio) "x"
        met = ratio >= target + 0
        if (target ~ /^\+/) {
            shown = sprintf("%+.2f ms", (wall[own] - wall[peer]) / 1e3)
            met = wall[own] - wall[peer] <= target * 1e3
        }
        if (target ~ /GB\/s$/)
            met = bytes[own] / wall[own] / 1e3 >= target + 0
        if (name ~ /^heavy-/) {
            heavy_sum += log(ratio)
            heavy_count++
        }
    }
    output = agreed ? "same" (dissent == "" ? "" : ", but for" dissent) : "not compared"
    if (!agreed && "vkgrep-cpu" in wall && ("vkgrep-auto" in wall || "vkgrep-gpu" in wall))
        output = "back ends agree"
    if (compare == "fewer")
        output = lines[own] " findings; " lines[peer]
    faults += fault != ""
    misses += peer != "" && !met
    cells++
    printf "| %s | %s | %s | %s | %s | %.0f | %s | %s | %s | %s | %s |\n", name, amount(bytes[own]),
        duration(wall[own]), rate(own), duration(cpu[own]), peak[own] / 1024,
        ("vkgrep-gpu" in wall || "vkgrep-cpu" in wall ? rate("vkgrep-gpu") "; " rate("vkgrep-cpu") : ""),
        (peer == "" ? "" : peer " " (finished ? "" : ">") duration(wall[peer]) \
            (bytes[peer] == bytes[own] ? "" : " on " amount(bytes[peer]))),
        (peer == "" || met ? shown : "**" shown "**"),
        (target == "0" ? "" : target (target ~ /^\+/ ? " ms" : target ~ /s$/ ? "" : "x")),
        (fault == "" ? output : "**" fault "**")
}

/^#/ {
    notes = notes "- " substr($0, 3) "\n"
    next
}

$1 == "cell" { next }

$1 != name {
    end_cell()
    name = $1; target = $2; compare = $3; own = $4
    peer = fault = dissent = ""
    finished = agreed = 0
    split("", wall)
}

# A later row of the same tool is the one at the full size.
{ bytes[$4] = $5; wall[$4] = $6 ? $6 : 1; cpu[$4] = $7; peak[$4] = $8; lines[$4] = $9 }

$4 ~ /^vkgrep/ {
    if ($10 != "same")
        fault = $4 " " $10
    next
}

$10 == "failed" { notes = notes "- " $4 " failed in " name ".\n" }

$10 == "differs" { dissent = dissent " " $4 }

$10 == "same" || $10 == "uncompared" {
    if (!finished || $6 < wall[peer])
        peer = $4
    finished = 1
    agreed += $10 == "same"
}

$10 == "cut-off" && !finished && (peer == "" || $6 < wall[peer]) { peer = $4 }

END {
    end_cell()
    printf "\n%s- %d cells: %d miss their target, in bold, and %d are wrong.\n", notes, cells, misses, faults
    if (heavy_count)
        printf "- The heavy set's geometric mean is %sx.\n", figure(exp(heavy_sum / heavy_count))
    exit faults > 0
}
