# What a script can ask about the Mac.

export darwin_version, macos_version

macos_version() = v"27"
darwin_version() = v"27"
is_macos(release::VersionNumber=v"0") = macos_version() >= release
is_virtual(::MTLDevice) = false

metal_support(::VersionNumber=macos_version()) = v"4.1"
air_support(::VersionNumber=macos_version()) = v"2.9"
const metal_target, air_target = metal_support, air_support
