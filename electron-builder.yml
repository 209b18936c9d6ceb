appId: app.bugwalk.desktop
productName: Bugwalk
artifactName: bugwalk-${version}-${os}-${arch}.${ext}
directories:
  output: out/packages
  buildResources: resources/icons
icon: resources/icons/icon.png
publish: null

# The npm package has no entry point, so only the app's package.json gets one.
extraMetadata:
  main: out/main/index.cjs

# The lab hands its files to other programs and copies them into containers, so they must be real files.
asar: false
# sqlite3 uses Node-API: the build that `npm ci` made also loads in Electron, on the same system and processor.
npmRebuild: false

files:
  - dist/**
  - out/main/**
  - out/preload/**
  - out/renderer/**
  - '!node_modules/sqlite3/{deps,src,node-addon-api}'
  - '!node_modules/sqlite3/build/{deps,node-addon-api,Release/obj,Release/node-addon-api}'

# Verdicts bind to the bytes of hosts and cases. `files` would drop lock files, dot files and type declarations.
extraResources:
  - { from: resources, to: app/resources }
  - { from: cases, to: app/cases }

linux:
  target: tar.gz
  executableName: bugwalk-desktop
  category: Development
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
