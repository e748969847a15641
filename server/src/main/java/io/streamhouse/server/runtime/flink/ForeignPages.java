package io.streamhouse.server.runtime.flink;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.runtime.rest.handler.util.HandlerUtils;
import org.apache.flink.runtime.rest.messages.ErrorResponseBody;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderNames;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/**
 * Flink's ports ask for no token, and a browser on this machine reaches loopback for any page that it shows. So a request is
 * refused if it comes from another origin, or under a name that merely resolves to loopback. Flink finds this class as a service.
 */
public final class ForeignPages implements InboundChannelHandlerFactory {
    /** In a cluster the port has names that the process does not know. */
    public static final ConfigOption<Boolean> ANY_NAME =
            ConfigOptions.key("streamhouse.any-name").booleanType().defaultValue(false);

    public static final ConfigOption<Boolean> REFUSED =
            ConfigOptions.key("streamhouse.refuse-foreign-pages").booleanType().defaultValue(false);

    private static final Pattern LOOPBACK =
            Pattern.compile("(127(\\.\\d{1,3}){3}|localhost|\\[::1])(:\\d+)?", Pattern.CASE_INSENSITIVE);

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration options, Map<String, String> responseHeaders) {
        return options.get(REFUSED) ? Optional.of(new Guard(options.get(ANY_NAME))) : Optional.empty();
    }

    private static boolean isForeign(HttpRequest request, boolean anyName) {
        String host = request.headers().get(HttpHeaderNames.HOST, "");
        String origin = request.headers().get(HttpHeaderNames.ORIGIN);
        return !(anyName || LOOPBACK.matcher(host).matches())
                || (origin != null && !origin.equalsIgnoreCase("http://" + host));
    }

    private static final class Guard extends ChannelInboundHandlerAdapter {
        private final boolean anyName;

        Guard(boolean anyName) {
            this.anyName = anyName;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the refusal.
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpRequest request && isForeign(request, anyName)) {
                ReferenceCountUtil.release(message);
                HandlerUtils.sendErrorResponse(
                        context,
                        false,
                        new ErrorResponseBody(
                                anyName
                                        ? "This port answers no other site's page."
                                        : "This port answers only as 127.0.0.1 or localhost, and to no other site's page."),
                        HttpResponseStatus.FORBIDDEN,
                        Map.of());
            } else {
                context.fireChannelRead(message);
            }
        }
    }
}
