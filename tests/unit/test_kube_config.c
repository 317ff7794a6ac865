#include <openssl/pem.h>
#include <stdio.h>
#include <unistd.h>

#include "kube/credentials.h"
#include "support/test.h"

static void write_file(const char *path, const char *content)
{
    FILE *file = fopen(path, "w");

    fputs(content, file);
    fclose(file);
}

static void write_certificate(const char *path)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    FILE *file = fopen(path, "w");

    X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 60);
    X509_set_pubkey(certificate, key);
    X509_sign(certificate, key, EVP_sha256());
    PEM_write_X509(file, certificate);
    fclose(file);
    X509_free(certificate);
    EVP_PKEY_free(key);
}

static const char *header_after_401(struct credentials *credentials)
{
    credentials_refused(credentials, credentials_generation(credentials));
    assert_true(credentials_ready(credentials));
    return credentials_header(credentials);
}

static void check_rotation(const struct kube_config *config)
{
    struct error error;
    struct loop *loop = loop_create();
    struct http_client *http = http_client_create(loop, &config->http);

    write_file("token", "first\n");

    struct credentials *credentials =
        credentials_create(loop, &config->user, http, NULL, NULL, &error);

    assert_string_equal(credentials_header(credentials), "Authorization: Bearer first");
    write_file("token", "second");
    assert_string_equal(header_after_401(credentials), "Authorization: Bearer second");
    unlink("token");
    assert_string_equal(header_after_401(credentials), "Authorization: Bearer second");
    credentials_destroy(credentials);
    http_client_destroy(http);
    loop_destroy(loop);
}

static void test_a_service_account(void **state)
{
    struct error error;

    (void)state;
    assert_null(kube_config_in_cluster("::1", "443", ".", &error));
    assert_contains(error.message, "ca.crt: No such file");
    write_certificate("ca.crt");
    write_file("namespace", "batch\n");

    struct kube_config *config = kube_config_in_cluster("::1", "443", ".", &error);

    assert_string_equal(config->server, "https://[::1]:443");
    assert_string_equal(config->namespace, "batch");
    check_rotation(config);
    kube_config_free(config);
    unlink("ca.crt");
    unlink("namespace");
}

static void test_only_https_gets_credentials(void **state)
{
    const char *path = "config";
    struct error error;

    (void)state;
    write_file(path, "clusters:\n"
                     "- {name: plain, cluster: {server: 'http://127.0.0.1:1'}}\n"
                     "- {name: tls, cluster: {server: 'https://127.0.0.1/k8s/c-1/'}}\n"
                     "users: [{name: me, user: {username: a, password: b}}]\n"
                     "contexts:\n"
                     "- {name: plain, context: {cluster: plain, user: me}}\n"
                     "- {name: tls, context: {cluster: tls, user: me}}\n");

    struct kube_config *plain = kube_config_from_files(&path, 1, "plain", &error);
    struct kube_config *tls = kube_config_from_files(&path, 1, "tls", &error);

    assert_null(plain->user.authorization);
    assert_string_equal(tls->user.authorization, "Basic YTpi");
    assert_string_equal(tls->http.server.prefix, "/k8s/c-1");
    assert_string_equal(tls->http.server.port, "443");
    assert_null(kube_config_from_files(&path, 1, NULL, &error));
    assert_contains(error.message, "no current-context");
    assert_null(kube_config_from_files(&path, 1, "other", &error));
    assert_contains(error.message, "no context named \"other\"");
    kube_config_free(plain);
    kube_config_free(tls);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_service_account),
        cmocka_unit_test(test_only_https_gets_credentials),
    };
    char folder[] = "/tmp/berth-config-XXXXXX";

    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;

    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    rmdir(folder);
    return failures;
}
