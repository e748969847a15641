package io.streamhouse.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.TemporaryDirectory;
import io.streamhouse.sandbox.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A real kube-apiserver and its etcd on loopback. There is no controller and no kubelet, so nothing that it accepts runs. */
final class KubernetesApi implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final TemporaryDirectory directory = new TemporaryDirectory("streamhouse-kubernetes-");
    private final int port = Ports.freeRange(3);
    private final String token = UUID.randomUUID().toString();
    private final Program etcd;
    private final Program server;
    private HttpClient client;

    KubernetesApi() throws Exception {
        String store = "http://127.0.0.1:" + (port + 1);
        String peer = "http://127.0.0.1:" + (port + 2);
        etcd = Tool.ETCD.start(
                Map.of(),
                List.of(
                        "--data-dir=" + file("etcd"),
                        "--listen-client-urls=" + store,
                        "--advertise-client-urls=" + store,
                        "--listen-peer-urls=" + peer,
                        "--initial-advertise-peer-urls=" + peer,
                        "--initial-cluster=default=" + peer));
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Files.writeString(
                file("accounts.key"),
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                        + "\n-----END PRIVATE KEY-----\n");
        Files.writeString(file("tokens.csv"), token + ",test,1,system:masters\n");
        server = Tool.API_SERVER.start(
                Map.of(),
                List.of(
                        "--etcd-servers=" + store,
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--endpoint-reconciler-type=none",
                        "--secure-port=" + port,
                        "--cert-dir=" + directory.path(),
                        "--service-cluster-ip-range=10.0.0.0/24",
                        "--service-account-issuer=test",
                        "--service-account-key-file=" + file("accounts.key"),
                        "--service-account-signing-key-file=" + file("accounts.key"),
                        "--authorization-mode=RBAC",
                        "--token-auth-file=" + file("tokens.csv")));
        server.awaitReady(this::isReady, Duration.ofMinutes(3));
        Files.writeString(kubeconfig(), """
                apiVersion: v1
                kind: Config
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test}}]
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}]
                users: [{name: test, user: {token: "%s"}}]
                """.formatted(port, token));
    }

    private boolean isReady() {
        try {
            // The key is written after the certificate.
            if (client == null && Files.exists(file("apiserver.key"))) {
                client = HttpClient.newBuilder()
                        .sslContext(trusting(file("apiserver.crt")))
                        .build();
            }
            return client != null && send(request("/readyz")).statusCode() == 200;
        } catch (IOException | GeneralSecurityException e) {
            return false;
        }
    }

    private static SSLContext trusting(Path file) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate each : CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(Files.readAllBytes(file)))) {
            store.setCertificateEntry("number" + store.size(), each);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    Path kubeconfig() {
        return file("kubeconfig");
    }

    JsonNode get(String path) throws IOException {
        return JSON.readTree(send(request(path)).body());
    }

    HttpResponse<String> create(String path, String yaml) throws IOException {
        return send(request(path + "?fieldValidation=Strict")
                .header("Content-Type", "application/yaml")
                .POST(HttpRequest.BodyPublishers.ofString(yaml)));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + path))
                .header("Authorization", "Bearer " + token)
                .timeout(Duration.ofMinutes(1));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException {
        try {
            return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    private Path file(String name) {
        return directory.path().resolve(name);
    }

    @Override
    public void close() {
        try (directory;
                etcd) {
            server.close();
        }
    }
}
