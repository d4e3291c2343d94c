#nullable enable

using System;
using System.Collections.Generic;
using System.Text;

namespace Statblock
{
    /// <summary>
    /// Where rules come from. Each addition starts a layer that overrides those before it, unless it joins.
    /// </summary>
    public sealed unsafe class Layers
    {
        private readonly List<(InputKind Kind, byte[] Name, byte[] Contents, bool Joins)> _inputs = new();

        /// <summary>A bundled pack: <c>adventure</c>, <c>survival</c> or <c>squad</c>.</summary>
        public Layers AddPack(string name) => Add(InputKind.Pack, name, default, false);

        /// <summary>A file or a folder on disk.</summary>
        public Layers AddPath(string path) => Add(InputKind.Path, path, default, false);

        /// <summary>A file in memory, such as an engine's asset.</summary>
        /// <param name="name">Its ending tells the format: <c>.toml</c>, <c>.csv</c>, <c>.tsv</c>,
        /// <c>.xlsx</c> or <c>.xlsm</c>.</param>
        /// <param name="contents">They are copied.</param>
        /// <param name="joins">Whether it joins the layer before it, as the files of one folder do.</param>
        public Layers AddFile(string name, ReadOnlySpan<byte> contents, bool joins = false) =>
            Add(InputKind.File, name, contents, joins);

        /// <inheritdoc cref="AddFile(string, ReadOnlySpan{byte}, bool)"/>
        public Layers AddFile(string name, string contents, bool joins = false) =>
            AddFile(name, Encoding.UTF8.GetBytes(contents), joins);

        internal NativeInput[] ToNative(Pins pins)
        {
            var inputs = new NativeInput[_inputs.Count];
            for (var index = 0; index < inputs.Length; index++)
            {
                var (kind, name, contents, joins) = _inputs[index];
                inputs[index] = new NativeInput
                {
                    Size = (uint)sizeof(NativeInput),
                    Kind = kind,
                    Name = pins.Pin<byte>(name),
                    Bytes = pins.Pin<byte>(contents),
                    Length = (ulong)contents.Length,
                    Joins = joins ? 1u : 0u,
                };
            }
            return inputs;
        }

        private Layers Add(InputKind kind, string name, ReadOnlySpan<byte> contents, bool joins)
        {
            _inputs.Add((kind, Native.Terminated(name, nameof(name)), contents.ToArray(), joins));
            return this;
        }
    }
}
