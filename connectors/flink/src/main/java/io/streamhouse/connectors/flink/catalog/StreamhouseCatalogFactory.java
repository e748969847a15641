package io.streamhouse.connectors.flink.catalog;

import io.streamhouse.catalog.client.Authorities;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.connectors.flink.table.TableOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Serves {@code CREATE CATALOG ... WITH ('type' = 'streamhouse', ...)}. */
public final class StreamhouseCatalogFactory implements CatalogFactory {
    private static final ConfigOption<String> ADDRESS =
            ConfigOptions.key("url").stringType().noDefaultValue();
    private static final ConfigOption<String> TOKEN =
            ConfigOptions.key("token").stringType().noDefaultValue();
    private static final ConfigOption<String> TOKEN_FILE =
            ConfigOptions.key("token-file").stringType().noDefaultValue();
    private static final ConfigOption<String> CA_FILE =
            ConfigOptions.key("ca-file").stringType().noDefaultValue();
    private static final ConfigOption<String> DEFAULT_DATABASE =
            ConfigOptions.key("default-database").stringType().defaultValue(ReadCatalog.SYSTEM_SCHEMA);

    @Override
    public String factoryIdentifier() {
        return TableOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(ADDRESS);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        Set<ConfigOption<?>> options = new HashSet<>(TableOptions.SETTABLE);
        options.addAll(List.of(TOKEN, TOKEN_FILE, CA_FILE, DEFAULT_DATABASE));
        return options;
    }

    @Override
    public org.apache.flink.table.catalog.Catalog createCatalog(Context context) {
        FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
        helper.validate();
        ReadableConfig options = helper.getOptions();
        Map<String, String> forTables = new HashMap<>(context.getOptions());
        forTables
                .keySet()
                .retainAll(TableOptions.SETTABLE.stream().map(ConfigOption::key).toList());
        StreamhouseCatalog catalog = new StreamhouseCatalog(
                        context.getName(),
                        new CatalogEndpoint(
                                url(options.get(ADDRESS)),
                                token(options),
                                options.getOptional(CA_FILE)
                                        .map(Path::of)
                                        .map(Authorities::read)
                                        .orElse(null)),
                        options.get(DEFAULT_DATABASE),
                        forTables)
                .inSession(context::getConfiguration);
        // Also shows at once whether the address and the token are right.
        if (!catalog.databaseExists(options.get(DEFAULT_DATABASE))) {
            throw new ValidationException("There is no schema " + options.get(DEFAULT_DATABASE) + ".");
        }
        return catalog;
    }

    private static URI url(String text) {
        if (!text.matches("https?://[^/@\\s]+/?")) {
            throw new ValidationException("'url' must be the server's HTTP address, such as http://127.0.0.1:7480.");
        }
        return URI.create(text);
    }

    private static String token(ReadableConfig options) {
        String file = options.get(TOKEN_FILE);
        if ((file == null) == (options.get(TOKEN) == null)) {
            throw new ValidationException("A Streamhouse catalog takes one of 'token' and 'token-file'.");
        }
        try {
            String token = (file == null ? options.get(TOKEN) : Files.readString(Path.of(file))).strip();
            // The HTTP client would quote such a token in its own error.
            if (!token.matches("[ -~]+")) {
                throw new ValidationException("The token is empty, or has characters that no token has.");
            }
            return token;
        } catch (IOException e) {
            throw new ValidationException("The token cannot be read from " + file + ".", e);
        }
    }
}
