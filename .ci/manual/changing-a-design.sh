# The page's design, against the version that it tells of.
cp "$scratch/blocks/changing-a-design/changing-a-design.yaml" design.yaml
sed -E '/alias: list_orders|deprecated:/d; s/2\.0\.0/1.0.0/; s/find_orders:/list_orders:/; s/customer: \{type.*/user: string/' \
    design.yaml >released.yaml
run changing-a-design.console '1!d; s/^\$ //' | has "$(block changing-a-design.console 1d)"

block checking-old-clients.yaml >old-client.yaml
run checking-old-clients.sh 's#target/debug/shop#design.yaml --mock#' | has '1 passed, 0 failed'
