//! Write stdin in upper case, followed by each argument.

const std = @import("std");

pub fn main(init: std.process.Init) !void {
    const arena = init.arena.allocator();
    var stdin = std.Io.File.stdin().readerStreaming(init.io, &.{});
    var stdout = std.Io.File.stdout().writerStreaming(init.io, &.{});

    const text = try stdin.interface.allocRemaining(arena, .unlimited);
    try stdout.interface.writeAll(std.ascii.upperString(text, text));
    for ((try init.minimal.args.toSlice(arena))[1..]) |argument| {
        try stdout.interface.writeAll(argument);
    }
}
