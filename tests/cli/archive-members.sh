#!/bin/bash
# Members are chosen by filters and by the names that -l gives them.
# shellcheck source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"

mkdir logs tree 'odd{1}'
echo 'ERROR a' >logs/a.log
echo 'ERROR b' >logs/b.txt
echo 'ERROR c' | gzip >logs/c.log.gz
echo 'ERROR d' >'logs/{d}.log'
zip -q inner.zip logs/a.log logs/b.txt
tar -czf all.tgz logs/a.log logs/b.txt logs/c.log.gz 'logs/{d}.log' inner.zip

expect 0 'ERROR a\nERROR c\nERROR d\nERROR a\n' vkgrep -h --include='*.log' ERROR all.tgz
expect 0 'all.tgz{logs/b.txt}:1\nall.tgz{inner.zip}{logs/b.txt}:1\n' \
    vkgrep -c --include='*.txt' ERROR all.tgz logs/a.log
expect 0 'ERROR a\nERROR b\n' vkgrep -h --include='*.zip' ERROR all.tgz
expect 0 'ERROR c\n' vkgrep -h --include='*.log' ERROR logs/c.log.gz logs/b.txt
expect 1 '' vkgrep -L --include='*.none' ERROR all.tgz inner.zip logs/c.log.gz
expect 1 '' vkgrep --exclude='*.tgz' ERROR all.tgz
expect 1 '' vkgrep --gnu --include='*.log' ERROR all.tgz
head -c 30 all.tgz >cut.tgz
expect 2 '' vkgrep --include='*.log' ERROR cut.tgz
said 'cut short'
# Past where an archive could start, a cut is in text that the filter drops.
seq 200000 | gzip | head -c 300000 >late-cut
for size in 4096 2000000; do
    VKGREP_CHUNK_SIZE=$size expect 1 '' vkgrep --include='*.log' 1 late-cut
done

cp logs/a.log logs/c.log.gz inner.zip tree
gzip <logs/b.txt >tree/unmarked
listed='tree/a.log\ntree/c.log.gz{c.log}\ntree/inner.zip{logs/a.log}\ntree/inner.zip{logs/b.txt}\n'
listed+='tree/unmarked{unmarked}\n'
expect 0 "$listed" vkgrep -rl ERROR tree
expect 0 "$listed" bash -c 'vkgrep -rl ERROR tree | xargs vkgrep -l ERROR'
expect 0 'tree/c.log.gz{c.log}:ERROR c\n' bash -c 'vkgrep -rl ERROR tree | xargs vkgrep c'
vkgrep -rl ERROR tree | xargs sed -i s/R/r/g 2>/dev/null
expect 0 'ErrOr a\n' cat tree/a.log
expect 0 '' cmp logs/c.log.gz tree/c.log.gz

expect 0 'ERROR b\n' vkgrep -h ERROR 'all.tgz{inner.zip}{logs/b.txt}'
expect 0 'ERROR a\nERROR b\n' vkgrep -h ERROR 'all.tgz{inner.zip}'
expect 0 'ERROR c\nERROR d\n' vkgrep -h ERROR 'all.tgz{logs/c.log.gz}' 'all.tgz{logs/{d}.log}'
cp inner.zip 'odd{1}'
expect 0 'ERROR b\n' vkgrep -h ERROR 'odd{1}/inner.zip{logs/b.txt}'
echo 'ERROR real' >'all.tgz{real}'
expect 0 'ERROR real\n' vkgrep ERROR 'all.tgz{real}'
for missing in 'all.tgz{logs/none}' 'all.tgz{logs/a.log}{x}' 'logs/c.log.gz{c}' 'logs/a.log{x}'; do
    expect 2 'ERROR b\n' vkgrep -h ERROR "$missing" 'all.tgz{logs/b.txt}'
    said "$missing: no such member"
done
expect 2 '' vkgrep ERROR 'cut.tgz{logs/a.log}'
said 'cut short'
expect 2 '' vkgrep ERROR 'none.tgz{logs/a.log}'
said 'No such file'

# A hard link has no bytes of its own, so choosing it without its first name cannot pass in silence.
echo 'ERROR linked' >first.txt
ln first.txt second.log
tar -cf linked.tar first.txt second.log
expect 0 'linked.tar{first.txt}:ERROR linked\n' vkgrep ERROR linked.tar
expect 1 '' vkgrep --include='*.c' ERROR linked.tar
expect 2 '' vkgrep --include='*.log' ERROR linked.tar
said 'linked.tar{second.log}: cannot unpack: it is a hard link to first.txt'
