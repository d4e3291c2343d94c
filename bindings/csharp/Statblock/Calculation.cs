#nullable enable

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Statblock
{
    /// <summary>
    /// Gives the final number of a modifier or an action. An exception fails the whole transaction, with its message as
    /// the reason.
    /// </summary>
    /// <remarks>
    /// It must give the same answer for the same context, or saves, previews and replays will disagree.
    /// </remarks>
    public delegate double NativeCalculation(in CalculationContext context);

    public readonly unsafe partial struct CalculationContext
    {
        [ThreadStatic] private static WorldView? t_view;

        /// <summary>
        /// The world as it was before the transaction, until the calculation returns. It answers <c>Now</c>,
        /// <c>GetValue</c>, <c>GetBase</c>, <c>HasTag</c>, <c>GetVital</c>, and <c>GetEffect</c> and its parts; any
        /// other call into a world throws.
        /// </summary>
        public WorldView World => WorldView.Lend(ref t_view, _world);

        internal static IntPtr Entry => Callback.Pointer;

        /// <summary>A param of the effect or ability, if it declares it.</summary>
        public double GetParam(ParamId param, double fallback = 0)
        {
            double value;
            Native.Check(Native.statblock_context_param(_world, param, fallback, &value), null);
            return value;
        }

        /// <summary>Whether the hit that it feeds has this tag or one below it. Without a hit, it has none.</summary>
        public bool HitHasTag(TagId tag)
        {
            uint has;
            Native.Check(Native.statblock_context_hit_has_tag(_world, tag, &has), null);
            return has != 0;
        }

        /// <summary>A param of the hit that it feeds.</summary>
        public double GetHitParam(ParamId param, double fallback = 0)
        {
            double value;
            Native.Check(Native.statblock_context_hit_param(_world, param, fallback, &value), null);
            return value;
        }

        /// <summary>Whether the hit or the event that a trigger, a hook or a <c>then</c> answers has this tag or one
        /// below it.</summary>
        public bool EventHasTag(TagId tag)
        {
            uint has;
            Native.Check(Native.statblock_context_event_has_tag(_world, tag, &has), null);
            return has != 0;
        }

        /// <summary>A param of the hit or the event that a trigger, a hook or a <c>then</c> answers.</summary>
        public double GetEventParam(ParamId param, double fallback = 0)
        {
            double value;
            Native.Check(Native.statblock_context_event_param(_world, param, fallback, &value), null);
            return value;
        }

        /// <summary>The source's attribute or vital, as <c>source.X</c> would read it here.</summary>
        public double GetCaptured(Id id)
        {
            double value;
            Native.Check(Native.statblock_context_captured(_world, id, &value), null);
            return value;
        }

        /// <summary>
        /// IL2CPP can call only a static method from native code, so the delegate travels as user data.
        /// </summary>
        private static class Callback
        {
            private static readonly NativeCalculate Kept = Calculate;

            internal static readonly IntPtr Pointer = Marshal.GetFunctionPointerForDelegate(Kept);

            [MonoPInvokeCallback(typeof(NativeCalculate))]
            private static Status Calculate(void* userData, CalculationContext* context, double* result)
            {
                try
                {
                    *result = ((NativeCalculation)GCHandle.FromIntPtr((IntPtr)userData).Target!)(in *context);
                    return Status.Ok;
                }
                catch (Exception exception)
                {
                    fixed (byte* reason = Encoding.UTF8.GetBytes(exception.Message + '\0'))
                    {
                        _ = Native.statblock_context_reject(context->_world, reason);
                    }
                    return Status.CalculationFailed;
                }
            }
        }
    }
}
