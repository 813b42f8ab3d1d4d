# Each editor starts the server with the page's settings.
editors=$root/target/ci/editors
[ -x "$editors/bin/hx" ] || micromamba create --yes --quiet --prefix "$editors" --channel conda-forge nvim=0.12.2 helix=25.07.1
export XDG_CONFIG_HOME=$PWD XDG_STATE_HOME=$PWD XDG_CACHE_HOME=$PWD XDG_DATA_HOME=$PWD

echo '{name: a, version: 1, tools: {a: {description: A., output: strng}}}' >design.yaml
block neovim.lua >init.lua
timeout 60 "$editors/bin/nvim" --headless -u init.lua design.yaml \
    -c 'lua vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end)' \
    -c 'lua io.write(vim.inspect(vim.diagnostic.get(0)))' -c quit | has "there is no type \`strng\`"

mkdir helix
block helix.toml >helix/languages.toml
"$editors/bin/hx" --health yaml | has "$(command -v mcp-gen)"
