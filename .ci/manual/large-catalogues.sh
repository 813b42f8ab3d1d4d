# The page's commands, on its design.
cp "$scratch/blocks/large-catalogues/large-catalogues-and-strict-hosts.yaml" design.yaml
run large-catalogues-and-strict-hosts.sh | has '"name": "refund_order"'
sed -i 's/pinned: .*/pinned: [refund_order]/' design.yaml
run what-one-host-refuses.sh 2>&1 | has 'an optional field'
