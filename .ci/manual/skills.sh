# The page's skill is served.
mkdir -p skills/refunds
{ printf 'name: shop\nversion: 1\n' && block skills.yaml; } >design.yaml
block skills.markdown >skills/refunds/SKILL.md
run skills.sh | has refund_order
